#!/usr/bin/env bats
load servers

@test "Chromium's trace viewer imports the trace, with each phase under its call" {
    T export --format trace --output trace.json
    python3 "$TOOLS/consumers.py" trace trace.json >seen.json
    is "$(jq 'map(select(.category == "phase")) | length' seen.json)" "$(sql 'SELECT count(*) FROM phases')"
    is "$(jq -r 'map(select(.category != "phase") | .name) | sort[]' seen.json | paste -sd ' ')" "$ODD app k.cu m.cu"
    # Two calls ran at once, and one of them had two threads.
    is "$(jq -r 'map("\(.thread | sub(" [0-9]"; "")) \(.category == "phase") \(.depth)") | unique | join("; ")' seen.json)" \
        "lane false 0; lane true 1; lane, thread 2 true 0"
    is "$(jq -r 'map(.thread[:6]) | unique | join("; ")' seen.json)" "lane 1; lane 2"
    is "$(jq -c '[.traceEvents[] | select(.ph == "C") | .args.MiB] | [max > 100, last]' trace.json)" "[true,0]"
}

@test "the OTLP spans fit the published schema, and Jaeger shows them under the job's span" {
    T export --format otlp --output spans.json
    consume python3 "$TOOLS/consumers.py" otlp spans.json >zipkin.json
    zipkin=$(free_address) query=$(free_address) any=127.0.0.1:0
    serve "$query/api/services" "$CONSUMERS/jaeger-all-in-one" --collector.zipkin.host-port "$zipkin" \
        --query.http-server.host-port "$query" --query.grpc-server.host-port "$(free_address)" \
        --admin.http.host-port $any --collector.grpc-server.host-port $any --collector.http-server.host-port $any \
        --http-server.host-port $any --processor.jaeger-binary.server-host-port $any \
        --processor.jaeger-compact.server-host-port $any --processor.zipkin-compact.server-host-port $any
    trace=0af7651916cd43dd8448eb211c80319c
    jq ". + [{traceId: \"$trace\", id: \"b7ad6b7169203331\", name: \"job\", localEndpoint: {serviceName: \"ci\"},
              timestamp: (.[0].timestamp - 1000), duration: (.[0].duration + 2000)}]" zipkin.json |
        fetch -H 'Content-Type: application/json' --data-binary @- "$zipkin/api/v2/spans"
    count=$(sql 'SELECT 2 + (SELECT count(*) FROM calls) + (SELECT count(*) FROM phases)')
    all_arrived() {
        fetch "$query/api/traces/$trace" >stored.json && [ "$(jq '.data[0].spans | length' stored.json)" = "$count" ]
    }
    wait_for all_arrived
    is "$(jq -c '[.data[0].spans[].warnings // empty]' stored.json)" "[]"
    is "$(jq -r '.data[0].spans | INDEX(.spanID) as $all | first(.[] | select(.operationName == "ptxas"))
        | [recurse($all[.references[0].spanID // empty]) | .operationName] | [first, .[2:][]] | join(" < ")' stored.json)" \
        "ptxas < build work < job"
}

@test "OpenTelemetry's own HTTP receiver takes each line of a large export" {
    "$TOOLS/populate.py" large.db 1500 --files 1500
    T export --db large.db --format otlp --output spans.json
    is "$(wc -l <spans.json)" 2
    http=$(free_address) grpc=$(free_address)
    TERM=xterm script -qec "exec '$CONSUMERS/otel-tui' --host 127.0.0.1 --http ${http#*:} --grpc ${grpc#*:} --disable-internal-metrics" /dev/null >screen 3>&- < <(exec sleep 120 3>&-) &
    servers+=($!)
    post() {
        fetch -H 'Content-Type: application/json' --data-binary @- "$http/v1/traces"
    }
    is_up() {
        post <<<'{}'
    }
    wait_for is_up
    while read -r request; do
        is "$(post <<<"$request" | jq '.partialSuccess.rejectedSpans // 0')" 0
    done <spans.json
    run -22 post < <(head -n 1 spans.json | sed 's/"traceId":"/&zz/')
}

@test "GitHub's Markdown parser sees tables, and names as text" {
    cd "$BATS_FILE_TMPDIR/work"
    html=$(T export --format markdown | cmark-gfm --unsafe -e table -e strikethrough)
    has "$html" "<table>" "<td>=&lt;b&gt;a|b_ *c* ü.cu</td>" "<code>mixed-debug</code>"
    lacks "$html" "<b>"
}

@test "DuckDB reads every record from JSON lines and from CSV" {
    T export --output calls.jsonl
    duck() {
        consume duckdb -noheader -list -c "$1" | paste -sd ' '
    }
    is "$(duck "SELECT count(*), sum(len(phases)), sum(len(kernels)), count(DISTINCT build.id) FROM 'calls.jsonl'")" \
        "$(sql 'SELECT count(*), (SELECT count(*) FROM phases), (SELECT count(*) FROM kernels), 1 FROM calls')"
    for format in csv jsonl; do
        for table in builds calls units phases kernels flags; do
            T export --table $table --output "$table.$format"
            is "$(duck "SELECT count(*) FROM '$table.$format'")" "$(sql "SELECT count(*) FROM $table")"
        done
        is "$(duck "SELECT id, c.source, count(*) FROM 'calls.$format' c JOIN 'phases.$format' ON call_id = id GROUP BY ALL ORDER BY id")" \
            "$(sql 'SELECT id, c.source, count(*) FROM calls c JOIN phases ON call_id = id GROUP BY id ORDER BY id')"
    done
}

@test "the benchmark list has the shape that github-action-benchmark asks for" {
    T export --format benchmark --output benchmark.json
    echo '{"type": "array", "minItems": 5, "items": {"required": ["name", "unit", "value"], "additionalProperties": false,
           "properties": {"name": {"type": "string"}, "unit": {"type": "string"}, "value": {"type": "number", "exclusiveMinimum": 0}}}}' >schema.json
    consume check-jsonschema --schemafile schema.json benchmark.json
    is "$(jq 'map(.name) | length == (unique | length)' benchmark.json)" true
    is "$(jq '.[] | select(.name == "file: m.cu") | .value * 1000 | round' benchmark.json)" \
        "$(sql "SELECT CAST(round(wall_s * 1000) AS INTEGER) FROM units WHERE source LIKE '%/m.cu'")"
}
