# Prometheus rules for the metrics of `nvcc-trace export --format openmetrics`.
groups:
  - name: nvcc-trace
    rules:
      - alert: CudaCompileTimeGrew
        expr: nvcc_trace_compile_seconds > 1.25 * quantile_over_time(0.5, nvcc_trace_compile_seconds[7d])
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.project }} takes {{ $value | humanizeDuration }} to compile, over 25% more than usual"
          description: "`nvcc-trace report --trend` names the commit, and `nvcc-trace diff` the cause."
      - alert: CudaCompileMemoryGrew
        expr: nvcc_trace_peak_memory_bytes > 1.5 * quantile_over_time(0.5, nvcc_trace_peak_memory_bytes[7d])
        labels: {severity: warning}
        annotations:
          summary: "One compile of {{ $labels.project }} needs {{ $value | humanize1024 }}B, over 50% more than usual"
          description: "`nvcc-trace report --sort memory` names the file."
      - alert: CudaBuildHasErrors
        expr: nvcc_trace_findings{severity="error"} > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.project }} has {{ $value }} errors, such as debug device code in a release build"
          description: "`nvcc-trace check` gives the evidence and the fix."
      - alert: CudaToolkitsMixed
        expr: count without (version) (nvcc_trace_toolkit_outputs) > 1
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.project }} was built with {{ $value }} versions of CUDA"
          description: "`nvcc-trace doctor` shows where each comes from."
      - alert: CudaBuildMetricsStale
        expr: time() - nvcc_trace_build_timestamp_seconds > 7 * 24 * 3600
        labels: {severity: info}
        annotations:
          summary: "No build of {{ $labels.project }} has been reported for {{ $value | humanizeDuration }}"
          description: "The job may have stopped exporting, and the other alerts then see old values."
