import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import { strToU8, zipSync } from "fflate";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { createSkillwinch, type Skillwinch } from "../../src/index.ts";
import { tempFolder } from "../support/folders.ts";
import { lacks } from "../support/programs.ts";
import { copyOf, runReadme } from "./as-a-user.ts";
import { exampleProject } from "./project.ts";

const COVER = [["Exported today"], ["Account", "Main"], ["Period", "January"], ["Balance", 1000]];

/** A cover sheet, and then one with these rows. A cell that starts with < is its own XML. */
function workbook(rows: (string | number)[][], merged: string[] = []): Uint8Array {
  const main = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"';
  const relations = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
  const cellOf = (cell: string | number) =>
    String(cell).startsWith("<")
      ? cell
      : `<c t="${typeof cell === "number" ? "n" : "str"}"><v>${cell}</v></c>`;
  const rowsXml = (all: typeof rows) => all.map((row) => `<row>${row.map(cellOf).join("")}</row>`).join("");
  const merges = merged.map((cells) => `<mergeCell ref="${cells}"/>`).join("");
  return zipSync({
    "[Content_Types].xml": strToU8(
      '<Types><Override PartName="/xl/workbook.xml" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml"/></Types>',
    ),
    "xl/workbook.xml": strToU8(
      `<workbook ${main} xmlns:r="${relations}"><sheets><sheet name="Notes" sheetId="2" r:id="b"/><sheet name="Sales" sheetId="1" r:id="a"/></sheets></workbook>`,
    ),
    "xl/_rels/workbook.xml.rels": strToU8(
      `<Relationships><Relationship Id="a" Type="${relations}/worksheet" Target="sheet.xml"/><Relationship Id="b" Type="${relations}/worksheet" Target="notes.xml"/></Relationships>`,
    ),
    "xl/notes.xml": strToU8(`<worksheet ${main}><sheetData>${rowsXml(COVER)}</sheetData></worksheet>`),
    "xl/sheet.xml": strToU8(
      `<worksheet ${main}><sheetData>${rowsXml(rows)}</sheetData><mergeCells>${merges}</mergeCells></worksheet>`,
    ),
  });
}

describe.skipIf(lacks("python3", "apt install python3"))("the csv-cleanup example", () => {
  const project = exampleProject("csv-cleanup");
  const fileOf = (content: string | Uint8Array) => join(tempFolder({ "in.csv": content }), "in.csv");
  const rowsOf = (path: string) => parse(readFileSync(path), { bom: true });
  // One instance keeps its workers, which then import DuckDB only once.
  let winch: Skillwinch;
  beforeAll(() => {
    winch = createSkillwinch({ projectDir: project.dir, skills: ["skills"] });
  });
  afterAll(() => winch.close());
  const call = (skill: string, content: string | Uint8Array, params = {}) =>
    winch.call(skill, { file: fileOf(content), ...params });
  const profile = (content: string | Uint8Array, params = {}) => call("profile_data", content, params);

  test("passes its own cases", () => project.expectCasesToPass(15));

  test("the README's commands run in a copy that init never saw, and leave their input alone", async () => {
    const dir = copyOf("csv-cleanup");
    const before = readFileSync(join(dir, "orders.csv"));
    const [english, chinese, filled] = await runReadme(dir);
    expect(english.answer).toContain("Duplicate rows removed: 2");
    expect(chinese.answer).toContain("删除重复行 2 行");
    for (const run of [english, chinese]) {
      const rows = rowsOf(run.steps.find(({ skill }) => skill === "clean_missing_values").data.file);
      expect(rows[3]).toEqual(["00103", "2027-01-05", "Lindqvist, Jonas", "Boston", "02139", "4", ""]);
    }
    expect(rowsOf(filled.output.file)[3].at(-1)).toBe("85.55");
    expect(readFileSync(join(dir, "orders.csv"))).toEqual(before);
  }, 300_000);

  test.each([
    [
      "a byte-order mark, CRLF and empty columns",
      '\ufeffid,sum,,\r\n01,"1,200.50",,\r\n,,,\r\n02,(3.50),,\r\n',
      {},
    ],
    ["a declared separator", "sep=;\nid;sum\n01;1.200,50\n02;-3,5\n", {}],
    [
      "a title, a repeated header and a footer",
      "Sales\n\nid\tsum\n01\t$1200.5\nid\tsum\n02\t-$3.50\n\nPrinted today\n",
      {},
    ],
    ["full-width digits", "id,sum\n01,１２００．５\n02,-3.5\n", {}],
    ["UTF-16", Buffer.from("\ufeffid\tsum\r01\t1 200.5\r02\t−3.5", "utf16le"), {}],
    ["tabs after closing quotes", '"id"\t,"sum"\t\n"01"\t,"1,200.50"\t\n="02",\t"-3.5"\t\n', {}],
  ])("reads a file with %s", async (_name, content, params) => {
    expect((await profile(content, params)).data).toMatchObject({
      rows: 2,
      columns: [
        { name: "id", type: "text" },
        { name: "sum", min: -3.5, max: 1200.5 },
      ],
    });
  });

  test.each([
    ["a,b\n1,2\n3,4,5\n", "Line 3 has 3 cells"],
    ['a,b\n1,"x\n2,y\n', "Line 2: a quote"],
    ['a,b\n1,"x\ny"\n\n2,"z', "Line 5: a quote"],
    ["a,b;c\nd,e;f\n", "Set delimiter"],
    ["1,2027-01-04\n2,2027-01-05\n", "Set header_line"],
    [
      workbook([
        ["a", "b"],
        [1, '<c r="B2"><f>A2*2</f><v/></c>'],
      ]),
      "B2 of Sales was never calculated",
    ],
    [Buffer.from([0xd0, 0xcf, 0x11, 0xe0]), "is an .xls file"],
  ])("refuses %j and says why", async (content, words) => {
    expect((await profile(content)).error.message).toContain(words);
  });

  test.each([
    ["an average below a total", "Month,Sales\nJan,10\nFeb,20\nMar,30\nTotal,60\nAverage,20\n", [5, 6]],
    ["a class's figures", "姓名,语文\n张三,10\n李四,20\n王五,30\n平均分,20\n最高分,30\n", [5, 6]],
    ["a rounded average", "Name,Score\nAnn,10\nBob,19.9\nCy,30.1\nAverage,20.0\n", [5]],
    ["a sum with no label", "Item,Amount\nA,10\nB,20\nC,30\n,60\n", [5]],
    ["a sum in another language", "Produit;Montant\nA;10,5\nB;20\nC;29,5\nTotal général;60\n", [5]],
    ["a total on top", "Page,Views\nTotal,60\n/a,10\n/b,20\n/c,30\n", [2]],
    ["a sum under any name", "地区,面积,人口\n全国,60,7031\n北京,10,2185\n上海,20,2475\n天津,30,2371\n", [2]],
    [
      "a ledger's signatures",
      "摘要,借方,贷方\n纸,10,1\n笔,20,1\n墨,30,1\n合计,60,3\n制表：张三,审核：李四,\n",
      [5, 6],
    ],
    [
      "a spreadsheet's subtotals",
      "Region,Sales\nEast,10\nEast,20\nEast Total,30\n华南,30\n华南 汇总,30\n",
      [4, 6],
    ],
    [
      "a dated balance",
      "Tag;Betrag;Text\n14.01.2027;10;a\n15.01.2027;20;b\n16.01.2027;30;c\nKontostand;31.01.2027;99,10\n",
      [5],
    ],
    [
      "each page's title and number",
      "Stock,,Page 1\nItem,Count,Bin\nA,10,x\nB,20,y\nPage 1 of 2\n\nStock,,Page 2\nItem,Count,Bin\nC,30,z\n",
      [1, 5, 7],
    ],
    ["no product that is called Total", "Item,Price\nColgate Total,15\nSoap,20\nCentrum Total,25\n", []],
    ["no row that adds up by chance", "Name,Count\nA,10\nB,20\nC,30\n", []],
    ["no grade or name", "Name,Score\nAverage,10\nMin,20\nMax,30\n", []],
    [
      "no payment that settles the rest",
      "Text,Sum,Date\nA,10.25,2027-01-01\nB,19.75,2027-01-02\nPaid,30,2027-01-03\n",
      [],
    ],
  ])("sets apart %s", async (_name, content, lines) => {
    const { data } = await profile(content);
    expect([data.rows, data.columns[1].mean]).toEqual([3, 20]);
    expect(data.skipped.map(({ line }) => line)).toEqual(lines);
  });

  test.each(["3,C,", "3,,7", "3,,", ",C,11"])(
    "keeps a last row with a gap, though it adds up: %s",
    async (row) =>
      expect((await profile(`id,name,score\n1,A,5\n2,B,6\n${row}\n`)).data).toMatchObject({
        rows: 3,
        skipped: [],
      }),
  );

  test("reads a spreadsheet's accounting format", async () => {
    const { data } = await profile('Item,Amount\nA," $1,234.50 "\nB," $(200.00)"\nC," $50.00 "\n');
    expect(data.columns[1]).toMatchObject({ min: -200, mean: 361.5 });
  });

  test("neither averages ids nor makes one up for a gap", async () => {
    const content =
      'Card No.,手机号,customerId,id,Number of seats\n6.22202E+18,+8613800138000,7,="11X",1\n6.22203E+18,13900139000,9,="12X",3\n,,,="13X",\n';
    const { data } = await call("clean_missing_values", content, { strategy: "mean" });
    expect(rowsOf(data.file)[3]).toEqual(["", "", "", "13X", "2"]);
  });

  test("joins a header of two rows, and gives a merged name to each of its rows", async () => {
    const rows = [
      ["Region", "Product", "Q1", "", "Fee", "Card"],
      ["", "", "Units", "Sales", "", ""],
      ["East", "Tea", 1, 10, 5, "<c><v>4.11111111111111E+15</v></c>"],
      ["", "Rice", 5, 70],
      ["West", "Tea", 3, 30, 6],
      ["", "Rice", 5, 70],
    ];
    const { data } = await call(
      "deduplicate_rows",
      workbook(rows, ["A1:A2", "C1:D1", "A3:A4", "A5:A6", "E3:E4"]),
    );
    expect(rowsOf(data.file)).toEqual([
      ["Region", "Product", "Q1 Units", "Q1 Sales", "Fee", "Card"],
      ["East", "Tea", "1", "10", "5", "4111111111111110"],
      ["East", "Rice", "5", "70", "", ""],
      ["West", "Tea", "3", "30", "6", ""],
      ["West", "Rice", "5", "70", "", ""],
    ]);
  });

  test("joins years to the name that spans them", async () => {
    const { data } = await profile("Region,Sales,,Cost,\n,2026,2027,2026,2027\nEast,1,2,3,4\nWest,5,6,7,8\n");
    expect([data.rows, data.columns[2].name, data.columns[2].max]).toEqual([2, "Sales 2027", 6]);
  });

  test("reads a year of two digits, except where it may come first", async () => {
    const { data } = await profile("Tag,Born,日期,Sort\n29.01.27,1/31/85,27/01/04,20-11-34\n");
    expect(data.columns.map(({ min }) => min)).toEqual(["2027-01-29", "1985-01-31", undefined, undefined]);
  });

  test("keeps quotes that a bank didn't double", async () => {
    const content = 'a,b,c\n1,"For "rent", May","x"\n2,"Say "hi"","the ""Ritz"" bar"\n3,27" wide,"y"\n';
    expect(rowsOf((await call("deduplicate_rows", content)).data.file).slice(1)).toEqual([
      ["1", 'For "rent", May', "x"],
      ["2", 'Say "hi"', 'the "Ritz" bar'],
      ["3", '27" wide', "y"],
    ]);
  });

  test.each([
    ["K\xf8b", "Køb"],
    [
      "Op\xb3ata za pr\xb9d w \xa3odzi i \xafywno\x9c\xe6 ksi\xeagowa u\xbfyta",
      "Opłata za prąd w Łodzi i Żywność księgowa użyta",
    ],
    [
      "\x83R\x83\x93\x83r\x83j\x82\xc5\x82\xcc\x82\xa8\x8ex\x95\xa5\x82\xa2 \x8b\x8b\x97^\x90U\x8d\x9e \x93\x8c\x8b\x9e \x8ec\x8d\x82\x8f\xc6\x89\xef \x83N\x83\x8c\x83W\x83b\x83g\x83J\x81[\x83h",
      "コンビニでのお支払い 給与振込 東京 残高照会 クレジットカード",
    ],
    [
      "\xc6\xed\xc0\xc7\xc1\xa1 \xb0\xc5\xb7\xa1\xb3\xbb\xbf\xeb \xb1\xde\xbf\xa9 \xc0\xd4\xb1\xdd \xbc\xad\xbf\xef \xb1\xe8\xc3\xb6\xbc\xf6",
      "편의점 거래내용 급여 입금 서울 김철수",
    ],
  ])("finds the encoding of %j among plain cells", async (bytes, text) => {
    const content = `Date,Description,Payee\n${"2027-01-04,Direct debit,Tesco\n".repeat(9)}2027-01-05,Transfer,${bytes}\n`;
    const { data } = await profile(Buffer.from(content, "latin1"));
    expect(data.columns[2].top[1].value).toBe(text);
  });

  test("takes no mean across currencies", async () => {
    const { data } = await profile("Currency,Gross,Amount (USD),Items\nUSD,10,10,1\nJPY,2000,14,3\n");
    expect(data.columns.slice(1).map(({ mean, doubt }) => mean ?? doubt)).toEqual([
      { reason: "units", value: "JPY USD" },
      12,
      2,
    ]);
  });

  test("sets apart and names what surrounds a GBK bank statement", async () => {
    // 账号：0123,户名：张三 / 交易日期,金额,摘要 / ,元, / two rows of 工资 / 人民币合计
    const lines = [
      "\xd5\xcb\xba\xc5\xa3\xba0123,\xbb\xa7\xc3\xfb\xa3\xba\xd5\xc5\xc8\xfd",
      "\xbd\xbb\xd2\xd7\xc8\xd5\xc6\xda,\xbd\xf0\xb6\xee,\xd5\xaa\xd2\xaa",
      ",\xd4\xaa,",
      "46391,10,\xb9\xa4\xd7\xca",
      "20270105,30,\xb9\xa4\xd7\xca",
      "\xc8\xcb\xc3\xf1\xb1\xd2\xba\xcf\xbc\xc6,40,",
    ];
    expect((await profile(Buffer.from(lines.join("\r\n"), "latin1"))).data).toMatchObject({
      rows: 2,
      columns: [
        { name: "交易日期", type: "date", min: "2027-01-04", max: "2027-01-05", serial: "46391" },
        { name: "金额", mean: 20 },
        { name: "摘要" },
      ],
      skipped: [{ line: 1 }, { line: 3, text: "元" }, { line: 6, text: "人民币合计 40" }],
    });
  });

  test.each([
    ["subtotals in a column of names", "部门,姓名,金额\n销售,张三,10\n销售 小计,,10\n财务,王五,30\n", [3]],
    [
      "a group's total",
      "Who,Date,Sum\nAlder,2027-01-04,10\nTotal for Alder,,$10\nTotal,2027-01-05,30\nAnn,2027-01-06,20\n",
      [3],
    ],
    [
      "a ledger's dated totals",
      "日期,摘要,金额\n2027-01-04,工资,10\n2027-01-31,本月合计,10\n2027-02-04,工资,30\n",
      [3],
    ],
    [
      "a dated closing balance",
      "Date,Text,Debit\n14-Jan-27,Tea,10\n15-Jan-27,Rice,30\n31-Jan-27,Closing Balance,40\n",
      [4],
    ],
    [
      "a dated opening balance",
      "Date,Text,Debit\n01-Jan-27,OPENING BALANCE,900\n14-Jan-27,New Balance,10\n15-Jan-27,Rice,30\n",
      [2],
    ],
    [
      "an opening balance after an empty column",
      "Date,Type,Sum,Text\n2027-01-01,,900,Previous balance\n2027-01-04,POS,10,Tea\n2027-01-05,POS,30,Rice\n",
      [2],
    ],
    [
      "a subtotal whose amount stands before its label",
      "Date,Type,Sum,Text\n2027-01-04,POS,10,Tea\n2027-01-31,,10,Subtotal\n2027-02-04,POS,30,Rice\n",
      [3],
    ],
    [
      "an opening balance with a type of its own, in a late column",
      "Date,Type,Sum,Payee,Text\n2027-01-01,BAL,900,,Opening balance\n2027-01-04,POS,10,Shop,Tea\n2027-01-05,POS,30,Shop,Rice\n",
      [2],
    ],
    [
      "balances that are carried over a page",
      "Date,Text,Sum\n2027-01-04,Tea,10\nBalance carried forward,,910\n2027-01-05,Balance b/f,910\n2027-01-05,Rice,30\n",
      [3, 4],
    ],
    [
      "a ledger's balances",
      "日期,摘要,金额\n2027-01-01,期初余额,900\n2027-01-04,工资,10\n2027-01-04,过次页,910\n2027-01-04,承前页,910\n2027-02-04,工资,30\n",
      [2, 4, 5],
    ],
    [
      "a turnover in Swedish crowns",
      "Datum;Text;Soll\n14.01.27;Tee;10,00 kr\n15.01.27;Reis;30,00 kr\n;Umsatztotal;40,00 kr\n;Schlusssaldo;7,00 kr\n",
      [4, 5],
    ],
    [
      "backticks and a closing summary",
      "时间,单号,金额,商品\n`2027-01-04,`01,`10,`茶\n`2027-01-05,`02,`30,`米\n总单数,总金额\n`2,`40\n",
      [4, 5],
    ],
    [
      "a total below a cell of three lines",
      'Date,Note,Sum\n2027-01-04,"a\n\nb",10\n\n2027-01-05,c,30\nTotal,,40\n',
      [7],
    ],
  ])("leaves %s out of the mean, and names the lines", async (_name, content, lines) => {
    const { columns, skipped } = (await profile(content)).data;
    expect([columns[2].mean, skipped.map(({ line }) => line)]).toEqual([20, lines]);
  });

  test.each([
    [["1,200.50 CR", "3.50 DR"], -3.5, 1200.5],
    [["£1200.50Cr", "£3.50 Dr."], -3.5, 1200.5],
    [["CR 1.200,50", "DR 3,50"], -3.5, 1200.5],
    [["1200.50", "3.50 (DR)"], -3.5, 1200.5],
    [["0.00", "0.50", "3.50 CR"], -3.5, 0.5],
    [["0.00", "3.50 CR"], 0, 3.5],
    [["CR1042", "CR 1043", "CR 1044"], undefined, undefined],
  ])("reads the credits and debits %j", async (amounts, min, max) => {
    const [, column] = (await profile(stringify([["who", "sum"], ...amounts.map((sum) => ["a", sum])]))).data
      .columns;
    expect([column.min, column.max]).toEqual([min, max]);
  });

  test("fills a gap among credits and debits in their own manner", async () => {
    const content = "who,sum,balance\na,10.00 CR,CR 1.00\nb,30.00 DR,CR 3.00\nc,,\n";
    const { data } = await call("clean_missing_values", content, { strategy: "mean" });
    expect(rowsOf(data.file)[3]).toEqual(["c", "10 DR", "CR 2.00"]);
  });

  test.each([
    ["-,-,-", 2],
    [",,-", 2],
    ["—,--,kg", 2],
    ["/,/,元", 2],
    ["-,-,NTU", 2],
    ["m,-,-", 3],
    ["-,-,20", 3],
  ])("under the header, %j leaves %i rows of data", async (row, rows) => {
    const { data } = await profile(`name,date,mass\n${row}\na,2027-01-04,10\nb,2027-01-05,30\n`);
    expect([data.rows, data.skipped.length]).toEqual([rows, 3 - rows]);
  });

  test("rows that share an id are duplicates only if their other cells agree, however far down", async () => {
    const rows = Array.from({ length: 10_000 }, (_, index) => `${index},a`);
    const { data } = await call("deduplicate_rows", `id,note\n${rows.join("\n")}\n7,b\n8,a\n`);
    expect([data.removed, rowsOf(data.file).at(-1)]).toEqual([1, ["7", "b"]]);
  });

  test("amounts that cancel out have a mean of exactly 0", async () => {
    expect((await profile("id,sum\na,0.1\nb,0.2\nc,-0.3\n")).data.columns[1].mean).toBe(0);
  });

  test("tells long numbers apart by every digit, and keeps each cell's spelling and each row's place", async () => {
    const rows = [
      ["id", "it's"],
      ["12345678901234567891", "0.10"],
      ["12345678901234567892", "0.10"],
      ["007", 'a\n\n"b"'],
      ["12345678901234567891", "0.10"],
      ["7", "0.1234567890123456789"],
    ];
    const { data } = await call("deduplicate_rows", stringify(rows));
    expect(rowsOf(data.file)).toEqual(rows.toSpliced(4, 1));
  });

  test("cleans the table behind a cover sheet, and keeps a customer whose name starts with Total", async () => {
    const file = fileOf(
      workbook(Object.entries({ customer: "sum", Alder: 1.5, "Total Energies": 4, Total: 5.5 })),
    );
    const { output } = await project.run("clean_csv", { file });
    expect(rowsOf(output.file)).toEqual([
      ["customer", "sum"],
      ["Alder", "1.5"],
      ["Total Energies", "4"],
    ]);
  });

  test("counts stay exact when they outgrow memory", async () => {
    const filler = ",".repeat(98);
    const header = Array.from({ length: 99 }, (_, index) => `c${index}`).join(",");
    const lines = Array.from({ length: 10_000 }, (_, index) => `${index % 5000}${filler}`);
    const { columns } = (await profile(`${header}\n${lines.join("\n")}`)).data;
    expect(columns[0]).toMatchObject({ distinct: 5000, min: 0, max: 4999, mean: 2499.5, median: 2499.5 });
  });

  test("cells stay text in the table and in the report", async () => {
    const markup = "<img src=x onerror=alert(1)>";
    const file = fileOf(`${markup},price\n=1+1,"1,50 €"\n${markup},-2 €\n${markup},\n@SUM(A1),"9,50 €"\n`);
    const { output } = await project.run("clean_csv", { file, strategy: "median" });
    expect(rowsOf(output.file).slice(1)).toEqual([
      ["'=1+1", "1,50 €"],
      [markup, "-2 €"],
      [markup, "1,5 €"],
      ["'@SUM(A1)", "9,50 €"],
    ]);
    const html = readFileSync(output.report, "utf8");
    expect(html).toContain("<td>&lt;img src=x onerror=alert(1)&gt;</td>");
    expect(html).toContain("<svg");
    expect(html).not.toMatch(/<img|<script|<link|https?:/);
  });
});
