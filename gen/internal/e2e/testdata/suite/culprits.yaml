# In each kernel, k is an index into table, and so tells which item a fault is of.
kernels:
  - name: blame_pages
    op: map
    args: {table: "lookup []int32", k: "inout batch []int32"}
    body: k = table[k]

  - name: blame_total
    op: reduce
    args: {table: "lookup []int32", k: "in []int32", total: out int32}
    body: total = sum(table[k]) + table[sum(k)]

  - name: blame_scan
    op: scan
    args: {table: "lookup []int32", k: "inout []int32"}
    body: k = cumsum(table[k])

  - name: blame_rows
    op: rows
    args: {table: "lookup []int32", k: "inout [][100]int32"}
    body: k -= sum(table[k])

  - name: blame_stencil
    op: stencil
    shape: [rows, cols]
    args: {rows: int, cols: int, table: "lookup []int32", k: "window [3][3]int32", y: "out []int32"}
    body: y = table[k[1][1]]

  - name: blame_sort
    op: sort
    args: {table: "lookup []int32", k: "in []int32", y: "out []int32"}
    body: |
      order(table[k])
      y = k

  - name: blame_group
    op: group
    args: {table: "lookup []int32", k: "inout [][100]int32"}
    body: |
      for t := range threads(100) {
          k[t] = table[k[t]]
      }
