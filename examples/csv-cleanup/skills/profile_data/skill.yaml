version: 1.0.0
include: [../shared]
effects: none
execution: { timeout_seconds: 900, memory_mb: 1024 }
triggers: [profile, column types, 数据概况, 数据画像, 字段类型]
examples:
  - Profile this CSV file
  - What columns does this table have, and how complete are they?
  - 看看这个表格的数据概况
  - 这份 CSV 每一列是什么类型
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
    missing_values:
      type: array
      items: { type: string }
      description: What counts as missing besides an empty cell
      default: [N/A, n/a, "#N/A", "NULL", "null", NaN]
    decimal: { enum: [".", ","], description: "The decimal mark, where the file leaves it unclear" }
    date_order:
      { enum: [dmy, mdy], description: "The order of day and month, where the file leaves it unclear" }
output_schema:
  type: object
  required: [rows, missing_cells, columns, skipped]
  properties:
    rows: { type: integer }
    missing_cells: { type: integer }
    columns:
      type: array
      items:
        type: object
        required: [name, type, missing, distinct, top]
        properties:
          name: { type: string }
          type: { enum: [text, number, date, empty] }
          missing: { type: integer }
          distinct: { type: integer }
          top: { type: array, items: { type: object } }
          min: { type: [number, string] }
          max: { type: [number, string] }
          mean: { type: number }
          median: { type: number }
          histogram: { type: array, items: { type: integer } }
          style: { type: object }
          doubt: { type: object }
    skipped: { type: array, items: { type: object }, description: Titles and totals that were left out }
