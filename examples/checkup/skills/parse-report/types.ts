export interface Words {
  zh: string;
  en: string;
}

/** `from` and `to` are its edges on the page: columns of text, or points in a PDF. */
export interface Cell {
  text: string;
  from: number;
  to: number;
}

export interface Row {
  /** "12" for a line, "2:12" for a page and a line, or a path into JSON. */
  place: string;
  cells: Cell[];
  /** Cells were separated by a delimiter, so their order gives their column. */
  delimited: boolean;
}

/** One test's fields, still as text. */
export interface Entry {
  /** Counts rows, so that neighbours can be told. */
  row: number;
  place: string;
  text: string;
  name: string;
  code: string;
  result: string;
  unit: string;
  range: string;
  flag: string;
  /** The places of the other lines that hold a piece of it. */
  wrapped?: string[];
  /** When the sample was taken, if the row itself says. */
  day?: string;
  /** Set when the test stands under a heading for something other than blood. */
  specimen?: string;
  /** It stood under a table's header, so it is a test even if nothing else says so. */
  inTable?: boolean;
  /** It stood in a sentence, where a number is as likely a target as a result. */
  inProse?: boolean;
  problem?: Reason;
}

export type Reason =
  | "no_value"
  | "several_values"
  | "not_a_test"
  | "number_format"
  | "range_unclear"
  | "range_needs_sex"
  | "bound_unclear"
  | "unit_mismatch"
  | "unit_missing"
  | "flag_mismatch"
  | "implausible"
  | "conflict"
  | "written_finding"
  | "no_text";

export interface Unread {
  place: string;
  text: string;
  reason: Reason;
}

export type Sex = "male" | "female";
export type Status = "normal" | "high" | "low" | "abnormal" | "no_range";

export interface Indicator {
  /** As the report prints it. */
  name: string;
  label: Words;
  /** Text for a result such as "negative" or "<0.5". */
  value: number | string;
  unit: string;
  range: string;
  status: Status;
  /** From the nearer limit of the range, to one decimal. */
  deviation_percent: number | null;
  /** Where the range comes from, when the report prints none. */
  default_range?: Words;
  /** In the unit that analytes.ts gives for this test, when both test and unit are known. */
  si_value: number | null;
  place: string;
}

export interface Report {
  language: keyof Words;
  person: { sex: Sex | null; age: number | null; height_cm: number | null; weight_kg: number | null };
  bmi: {
    value: number;
    category: "underweight" | "normal" | "overweight" | "obese" | null;
    standard: "china" | "who";
    sources?: string[];
  } | null;
  blood_pressure: {
    systolic: number;
    diastolic: number;
    grade: "low" | "normal" | "high_normal" | "grade_1" | "grade_2" | "grade_3" | null;
  } | null;
  counts: { indicators: number; out_of_range: number };
  indicators: Record<string, Indicator>;
  unread: Unread[];
  /** A model copied the values from a photo or a scan. */
  transcribed?: true;
  /** The lines that call for care at once, whether or not they could be judged. */
  critical: { place: string; text: string }[];
}

/** What the report says of the person, as far as it decides how a result is read. */
export interface Subject {
  sex: Sex | null;
  age: number | null;
  /** The report says that they had eaten. */
  fed: boolean;
}
