/* The shapes of the page's data, for tsc alone: this file is not part of the page.
 * Times are seconds from the build's start, sizes are bytes, and NaN is a number not known. */

/**
 * What records.c writes.
 * @typedef {object} Records
 * @property {{build: Build, findings: Finding[], problems: {message: string}[]}} overview
 * @property {{profiles: Profile[]}} settings
 * @property {{about: {first_whole: ?string}, points: TrendPoint[]}} trend
 * @property {{origins: CostRow[], templates: CostRow[]}} costs
 * @property {Comparison} [comparison]
 * @property {Packed} calls
 * @property {Packed} units
 * @property {Packed} steps
 * @property {Packed} blames
 * @property {Packed} history
 * @property {Packed} charges
 * @property {Packed} flags
 * @property {Packed} kernels
 *
 * @typedef {{keys: string[], cells: string, texts: string[][], cut: boolean}} Packed
 *
 * @typedef {{id: string, label: ?string, host: ?string, started_at: number, wall_s: number,
 *            exit_status: ?number, argv: ?string[], jobs: ?number, root: ?string, project: ?string,
 *            git_commit: ?string, git_branch: ?string, ci_url: ?string, cores: ?number,
 *            memory_bytes: ?number, compile_s: ?number, trouble: ?string, ending: string,
 *            why_failed: string, series: ?string, shipped_bytes: ?number,
 *            outcome: "succeeded" | "unknown" | "failed" | "interrupted",
 *            why_no_baseline: ?string}} Build
 * @typedef {{kind: string, compiler: ?string, toolkit_version: ?string, label: string}} Profile
 * @typedef {{id: string, severity: string, message: string, evidence: ?string, cost: ?string,
 *            fix: ?string}} Finding
 * @typedef {{build_id: string, label: ?string, started_at: number, git_commit: ?string,
 *            git_branch: ?string, wall_s: number, compiled: number, compiled_s: number,
 *            total_s: number, toolkit_version: ?string, changes: ?string,
 *            moved_file: ?string, moved_change_s: ?number, step_change_s: ?number,
 *            cause: ?string, not_measured: number, outcome: string, is_complete: number,
 *            since_commit: ?string, commits: ?number, why_rise: ?string,
 *            shipped_bytes: ?number}} TrendPoint
 */

/**
 * @typedef {object} Comparison
 * @property {Build} baseline
 * @property {{verdict: string, sentence: string, compared: number, only_before: number,
 *             only_after: number, before_s: number, after_s: number, change_s: number,
 *             identical_kernels: number, changed_kernels: number, new_kernels: number,
 *             gone_kernels: number, baseline_reason: ?string, new: number, removed: number,
 *             not_measured: number, not_rebuilt_s: number, changed_functions: number}} summary
 * @property {{file: string, before_s: ?number, after_s: ?number, verdict: string}[]} other_files
 * @property {{what: string, before: string, after: string}[]} differences
 * @property {{kind: string, subject: string, change_s: number, sources: ?number,
 *             evidence: string}[]} causes
 * @property {{phase: string, before_s: number, after_s: number, change_s: number}[]} phases
 * @property {KernelChange[]} kernels
 * @property {{name: string, before_bytes: number, after_bytes: number, instances: string}[]} templates
 * @property {{before_bytes: ?number, after_bytes: ?number}} size
 *
 * @typedef {{name: string, arch: ?string, file: string} &
 *           Record<`${"before" | "after"}_${Resource}`, ?number>} KernelChange
 * @typedef {"registers" | "spill_store_bytes" | "stack_bytes" | "code_bytes"} Resource
 */

/**
 * One run of a compiler.
 * @typedef {object} Call
 * @property {number} start
 * @property {number} end
 * @property {number} peak
 * @property {number} status
 * @property {Profile} profile
 * @property {number} flagSet
 * @property {Unit[]} units
 * @property {number} firstStep its steps are these rows of the packed table
 * @property {number} endStep
 * @property {number} group the one that took longest
 * @property {number} lane
 */

/**
 * A call's work on one source, or its link.
 * @typedef {object} Unit
 * @property {Call} call
 * @property {string} folder with its last slash, or empty
 * @property {string} name
 * @property {string} output
 * @property {boolean} isLink
 * @property {boolean} isAmbiguous its source is also built into another output
 * @property {string} outcome
 * @property {number} wall
 * @property {number} cpu
 * @property {number} peak
 * @property {number} outputBytes
 * @property {number} kernelSet
 * @property {number} before with `after` and `verdict`, as the comparison has it
 * @property {number} after
 * @property {string} verdict
 * @property {string} reason why it was compiled again, or empty
 * @property {number[]} stepTimes the summed time of its steps in each of GROUPS
 * @property {number[]} groups its own time, divided among GROUPS
 * @property {Finding[]} findings
 */

/**
 * @typedef {{phase: string, program: ?string, arch: ?string, unit: ?number, status: ?number,
 *            group: number}} StepKind
 * @typedef {StepKind & {start: number, wall: number, cpu: number, peak: number}} Step
 * @typedef {{from: number, to: number}} Span
 */

/**
 * @typedef {{name: string, origin?: string, template?: string, place?: ?string, wall_s: number, share: number,
 *            code_bytes: number, kernels?: ?number, instances: ?number, sources: number}} CostRow
 */
