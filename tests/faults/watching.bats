#!/usr/bin/env bats
# top and the status line, in a real terminal. A stand-in compiles for as long as NAME.held exists.
load ../helper

setup() {
    enter "$BATS_TEST_TMPDIR"
    use_stand_in
    # shellcheck disable=SC2016
    export STAND_IN_DOES='sleep "${FOR:-0}"; while [ -e "$NAME.held" ]; do sleep 0.05; done'
    touch {a,b,c,d,e,f}.cu
    # shellcheck disable=SC2016
    printf 'all: a.o b.o c.o d.o e.o f.o\n%%.o: %%.cu\n\t@NAME=$* nvcc-trace -c $< -o $@ >/dev/null 2>&1\n' >Makefile
}

teardown() {
    rm -f ./*.held
    terminal kill-server 2>/dev/null || true
    wait
}

terminal() {
    (cd "$BOX" && tmux -S tmux.socket -f /dev/null "$@" 3>&-)
}

open_terminal() {
    terminal new-session -d -x 100 -y 20 -c "$PWD" "env -u CI PS1='$ ' bash --norc"
}

enter_keys() {
    terminal send-keys "$1" Enter
}

screen() {
    terminal capture-pane -p "$@"
}

shows() {
    screen | grep -q -- "$1"
}

# No row is set aside for the status line.
is_whole() {
    [ "$(terminal display -p '#{scroll_region_lower}')" = 19 ]
}

view() {
    json "$1" top --once --db "$NVCC_TRACE_DB"
}

is_running() {
    [ "$(view '[.running[] | file] | sort[]')" = "$1" ]
}

@test "top follows a build from another terminal, fits it, and leaves it as it was" {
    touch c.held d.held
    nvcc-trace run --quiet -- make -j2 3>&- &
    wait_for is_running "c.cu d.cu"
    open_terminal
    enter_keys "stty -g >before; echo was-here; TMPDIR=/tmp nvcc-trace top --db $NVCC_TRACE_DB; stty -g >after"
    wait_for shows "make -j2, for .*: 2 done, 2 running$"
    has "$(screen)" c.cu d.cu "cores"
    terminal resize-window -x 60 -y 8
    wait_for shows "And 1 more"
    rm c.held d.held
    wait_for shows "No traced build is running"
    terminal send-keys q
    wait_for test -s after
    cmp before after
    has "$(screen -S -)" was-here
    is "$(terminal display -p '#{alternate_on} #{cursor_flag} #{wrap_flag}')" "0 1 1"
}

@test "top gives the terminal back on Ctrl-Z and Ctrl-C" {
    open_terminal
    enter_keys "nvcc-trace top --db $NVCC_TRACE_DB"
    for key in C-z C-c; do
        wait_for shows "No traced build"
        terminal send-keys $key
        wait_for shows '^\$$'
        is "$(terminal display -p '#{alternate_on} #{cursor_flag}')" "0 1"
        enter_keys fg
    done
}

@test "top names the phase, architecture and memory of a real compile, in every format" {
    PATH=${PATH#*:}
    nvcc-trace -arch=sm_80 -c slow.cu 3>&- &
    is_in_cicc() { view '.running[] | file, .phase, .arch, .elapsed_s > 0, .memory_bytes > 2e7' | grep -x "slow.cu cicc compute_80 true true"; }
    wait_for is_in_cicc
    has "$(T top --once --format csv)" "source,output,phase" slow.cu
    has "$(T top --format markdown)" "| phase" slow.cu
}

@test "the time left comes from the last build, only for the files that are due, and not without one" {
    touch b.held
    FOR=1 make 3>&- &
    wait_for is_running b.cu
    is "$(view '.builds[] | .done, .left_s, .waiting')" "1 null null"
    rm b.held && wait
    FOR=1 make -B
    rm ./*.o && touch b.held
    FOR=1 make 3>&- &
    wait_for is_running b.cu
    is "$(view '(.builds[] | .left_by, .waiting, .left_s > 4), .running[0].usual_s > 1')" "history 4 true true"
    rm b.held && wait
    touch b.held b.cu e.cu
    make 3>&- &
    wait_for is_running b.cu
    is "$(view '.builds[].waiting')" 1
    rm b.held && wait
    touch b.held
    make -B 3>&- &
    wait_for is_running b.cu
    is "$(view '.builds[].left_s')" null
}

@test "on a first build it comes from ninja's count, also where its output is hidden" {
    # shellcheck disable=SC2016
    { printf 'rule cu\n  command = NAME=$out nvcc-trace -c $in -o $out.o\n' && for name in a b c d e f; do echo "build $name: cu $name.cu"; done; } >build.ninja
    ninja -j1 >plain
    touch c.held
    FOR=0.5 nvcc-trace run --quiet -- sh -c 'ninja -j1 >traced' 3>&- &
    wait_for is_running c.cu
    is "$(view '.builds[] | .left_by, .done, .waiting, .left_s > 1')" "count 2 3 true"
    is "$(view '.builds[] | .least_left_s < .left_s, .left_s < .most_left_s')" "true true"
    [[ $(T top --once) =~ "3 to come; "[0-9ms\ ]+" to "[0-9ms\ ]+" left" ]]
    rm c.held && wait
    cmp plain traced
}

@test "and from the marks of CMake's makefiles" {
    # shellcheck disable=SC2016
    printf 'cmake_minimum_required(VERSION 3.18)\nproject(p NONE)\nforeach(n a b c d)\nadd_custom_command(OUTPUT ${n}.o COMMAND NAME=${n} nvcc-trace -c ${n}.cu -o ${n}.o)\nendforeach()\nadd_custom_target(t ALL DEPENDS a.o b.o c.o d.o)\n' >CMakeLists.txt
    cmake . >/dev/null
    touch b.held
    make >/dev/null 3>&- &
    wait_for is_running b.cu
    is "$(view '.builds[] | .left_by, .waiting')" "count 2"
}

@test "the status line keeps out of the way of a build's own output, and is gone at its end" {
    cat >install <<'END'
make -j2 >/dev/null &
n=0
while kill -0 $! 2>/dev/null; do printf 'line %d' $((n += 1)); sleep 0.02; printf ' is whole\n'; done
END
    touch c.held
    open_terminal
    enter_keys "nvcc-trace run -- sh install"
    wait_for shows "^nvcc-trace: 5 done, 1 running.* c.cu"
    is "$(screen | tail -n 1 | cut -c 1-18)" "nvcc-trace: 5 done"
    terminal send-keys C-z
    wait_for is_whole
    enter_keys fg
    wait_for shows "^nvcc-trace: 5 done"
    rm c.held
    wait_for shows "6 files"
    is_whole
    all=$(screen -S -)
    lacks "$all" " done, "
    is "$(grep -o 'line [0-9]*' <<<"$all" | awk '$2 != NR' | head -n 1)" ""
}

@test "there is none where make itself prints, or under --quiet; --progress always gives one" {
    open_terminal
    for options in "" "--quiet --progress always" "--progress never"; do
        rm -f ./*.o && touch a.held
        enter_keys "clear; nvcc-trace run $options -- make"
        wait_for is_running a.cu
        sleep 1.5
        seen=$(echo screen && screen)
        lacks "$seen" running
        rm a.held
        wait_for test -e f.o
        wait_for is_running ""
    done
    rm ./*.o && touch a.held
    enter_keys "nvcc-trace run --progress always -- make"
    wait_for shows "0 done, 1 running"
    pkill -KILL -x -P "$(terminal display -p '#{pane_pid}')" nvcc-trace
    wait_for is_whole
}

@test "in a log it is a plain line, and never within one of the build's" {
    touch a.held
    nvcc-trace run --progress always -- sh -c 'printf half; make & sleep 2.5; echo " a line"; wait' &>log 3>&- &
    wait_for grep -q running log
    rm a.held && wait
    is "$(head -n 2 log | cut -d ';' -f 1)" $'half a line\nnvcc-trace: 0 done, 1 running'
    run -1 grep -c $'\e' log
}

@test "report and the page say that a build is running, and what was in progress when it was stopped" {
    PATH=${PATH#*:}
    printf 'all:\n\t@gcc -c c.c\n\t@nvcc -c slow.cu\n' >Makefile
    is_in_cicc() { [ "$(view '.running[].phase')" = cicc ]; }
    for signal in INT TERM KILL; do
        setsid env --default-signal nvcc-trace run -- make &>log 3>&- &
        wait_for is_in_cicc
        pkill -STOP -s $! -x cicc
        has "$(T report)" "still running, with 1 file done; now slow.cu (in cicc)" "has not finished yet"
        has "$(T export --format html)" "still running, with 1 file done; now slow.cu (in cicc)"
        kill -$signal -- -$! && { kill -CONT -- -$! || true; }
        wait $! || true
        [ $signal = KILL ] || has "$(cat log)" "interrupted" "during slow.cu (in cicc)"
        has "$(T report)" "during slow.cu (in cicc)"
        has "$(T export --format html)" "during slow.cu (in cicc)"
    done
}
