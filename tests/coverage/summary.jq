def share: "\(.percent * 10 | round / 10)% of \(.count) lines";

.data[0]
| "missed\tfile",
  (.files | map(.summary.lines + {name: (.filename | ltrimstr($top))}) | sort_by(.covered - .count)
   | .[:20][] | "\(.count - .covered)\t\(.name), \(share)"),
  "Covered: \(.totals.lines | share)"
