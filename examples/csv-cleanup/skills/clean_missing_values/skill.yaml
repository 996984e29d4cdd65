version: 1.0.0
include: [../shared]
effects: none
execution: { timeout_seconds: 900, memory_mb: 1024 }
triggers: [missing values, empty cells, fill blanks, 缺失值, 空值, 空单元格]
examples:
  - Fill the missing values with the median
  - Drop the rows that have empty cells
  - 处理表格里的缺失值
  - 把空值用平均数补上
input_schema:
  type: object
  required: [file]
  additionalProperties: false
  properties:
    file: { type: string, format: path, description: "The CSV, TSV or .xlsx file" }
    sheet: { type: string, description: A workbook's sheet. The first if left out }
    encoding:
      enum: [utf-8, utf-16, gb18030, big5, cp1252, cp1250, cp1251, cp932, cp949]
      description: Found from the file if left out
    delimiter: { enum: [",", ";", "\t", "|"], description: Found from the file if left out }
    header_line: { type: integer, minimum: 0, description: "The line with the column names, or 0 for none" }
    plain: { type: boolean, description: "Only for a file that one of these skills wrote: every row is data" }
    missing_values:
      type: array
      items: { type: string }
      description: What counts as missing besides an empty cell
      default: [N/A, n/a, "#N/A", "NULL", "null", NaN]
    decimal: { enum: [".", ","], description: "The decimal mark, where the file leaves it unclear" }
    strategy: { enum: [keep, drop_row, mean, median, previous], default: keep, description: For every column }
    columns:
      type: object
      description: A strategy by column name
      additionalProperties: { enum: [keep, drop_row, mean, median, previous] }
      default: {}
    fill:
      type: object
      description: A fixed value by column name
      additionalProperties: { type: [string, number] }
      default: {}
output_schema:
  type: object
  required: [file, rows, dropped_rows, filled_cells, still_missing, filled, skipped]
  properties:
    file: { type: string }
    rows: { type: integer }
    dropped_rows: { type: integer }
    filled_cells: { type: integer }
    still_missing: { type: integer }
    filled: { type: array, items: { type: object } }
    skipped: { type: array, items: { type: object }, description: Titles and totals that were left out }
