#!/usr/bin/env bats
# Full, read-only and noexec disks, and containers' users. Each disk is a tmpfs in a mount
# namespace of the test's own.
load ../helper

# Usage: with_disk OPTIONS FUNCTION. Calls the function with $BOX/disk mounted.
with_disk() {
    mkdir "$BOX/disk"
    unshare -rm mount -t tmpfs none "$BOX/disk" 2>/dev/null || skip "this machine allows no mount namespace"
    # Records may wait here, which is no stray file.
    mkdir -m 700 "$TMPDIR/nvcc-trace-0"
    touch "$TMPDIR/nvcc-trace-0/stays"
    export BOX TOOLS
    unshare -rm bash -ec "$(declare -f "$2" T sql json is has fail as_plain); mount -t tmpfs -o $1 none '$BOX/disk'; $2"
}

@test "a noexec temporary folder" {
    steps() {
        TMPDIR=$BOX/disk as_plain -c k.cu
        is "$(sql 'SELECT count(*) FROM kernels')" 1
    }
    with_disk noexec steps
}

@test "a temporary folder that is nearly full gets no --keep, and a full one fails as plain" {
    steps() {
        export TMPDIR=$BOX/disk
        as_plain -c k.cu
        is "$(sql "SELECT intermediates FROM call; SELECT count(*) FROM phases WHERE phase = 'cicc'")" "NULL 1"
        cat /dev/zero >"$TMPDIR/filler" 2>/dev/null || true
        COMPARE_FAILS=1 as_plain -c k.cu
    }
    with_disk size=5m steps
}

@test "a compile that --keep makes fill the disk is run again without it" {
    use_stand_in
    # The stand-in's intermediates take the whole disk, and only when they are kept.
    export STAND_IN_DOES='[ -z "$kept" ] || cat /dev/zero >"$kept/big" || exit 1'
    steps() {
        TMPDIR=$BOX/disk T -c k.cu -o k.o
        is "$(sql 'SELECT exit_status FROM calls')" 0
        has "$(json '.problems[].message' report)" "run again without --keep"
    }
    with_disk size=300m steps
}

@test "a database on a full disk" {
    steps() {
        export NVCC_TRACE_DB=$BOX/disk/trace.db
        T gcc -c c.c
        cat /dev/zero >"$BOX/disk/filler" 2>/dev/null || true
        as_plain -c k.cu
        is "$(json '.files | length' report)" 2
        has "$(json '.problems[].message' report)" "could not be written"
        rm "$BOX/disk/filler"
        is "$(sql 'SELECT count(*) FROM calls; PRAGMA integrity_check')" "2 ok"
    }
    with_disk size=1m steps
}

@test "a record with no room anywhere is reported as lost" {
    steps() {
        export NVCC_TRACE_DB=$BOX/disk/trace.db
        T gcc -c c.c
        (ulimit -f 8 && T gcc -O1 -c c.c)
        has "$(json '.problems[].message' report)" "was lost"
        has "$(json '.problems[].message' report --build last)" "was lost"
    }
    with_disk size=1m steps
}

@test "a lost record leaves the builds before the newest complete" {
    steps() {
        export NVCC_TRACE_DB=$BOX/disk/trace.db
        T run --quiet --label old -- gcc -c c.c
        T gcc -O2 -c c.c
        (ulimit -f 8 && T gcc -O1 -c c.c)
        has "$(json '.problems[].message' report)" "was lost"
        is "$(json '.problems | length' report --build old)" 0
    }
    with_disk size=1m steps
}

@test "a read-only database is read, with the records that could not go into it" {
    steps() {
        export NVCC_TRACE_DB=$BOX/disk/trace.db
        T gcc -c c.c
        mount -o remount,ro,bind "$BOX/disk"
        is "$(json '.files | length' report)" 1
        as_plain -c k.cu
        is "$(json '.files | length' report)" 2
    }
    with_disk size=1m steps
}

@test "a read-only home" {
    steps() {
        unset NVCC_TRACE_DB
        export HOME=$BOX/disk
        as_plain -c c.c
        is "$(json '(.files[] | file)' report)" c.c
        has "$(json '.problems[].message' report)" "Read-only file system"
    }
    with_disk ro steps
}

@test "a user with no name and no home, and a database on a volume" {
    [ "$(id -u)" = 0 ] || skip "only root can become another user"
    volume=$(mktemp -d /tmp/volume-XXXXXX)
    cp "$ROOT"/build/{nvcc-trace,*.so} c.c "$volume"
    chmod 777 "$volume"
    cd "$volume"
    stranger() {
        setpriv --reuid 54321 --regid 54321 --clear-groups env -i PATH=/usr/bin:/bin TMPDIR="$volume" "$@" 2>&1
    }
    compiled=$(stranger ./nvcc-trace gcc -c c.c && stranger NVCC_TRACE_DB=trace.db ./nvcc-trace gcc -O1 -c c.c)
    homeless=$(stranger ./nvcc-trace report)
    on_volume=$(json '.files[].host_opt' report --db trace.db)
    rm -r "$volume"
    is "$compiled" ""
    has "$homeless" "1 file" "Permission denied"
    is "$on_volume" 1
}

@test "a compile that fails on a full disk names the folder" {
    steps() {
        TMPDIR=$BOX/disk T run -- nvcc -O2 -c k.cu 2>said && fail "it compiled"
        has "$(cat said)" "Cause: the disk of $BOX/disk has no room for temporary files"
        is "$(json '.findings[].id' report)" "build-failed disk-full"
        T -O2 -c k.cu
        is "$(json '.findings[].id' report)" ""
        head -c 1530k /dev/zero >"$BOX/disk/filler"
        T run -- nvcc -O2 m.cu k.cu -o "$BOX/disk/app" 2>said && fail "it linked"
        has "$(cat said)" "Cause: the disk of $BOX/disk has no room for the output"
    }
    with_disk size=1536k steps
}
