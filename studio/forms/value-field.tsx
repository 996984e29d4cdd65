// A value of any shape as a form: a list as rows, an object as fields. Try it, waits and the editor share it.
import { type ReactNode, useRef, useState } from "react";
import { flushSync } from "react-dom";
import {
  isContainer,
  type Json,
  type JsonObject,
  stringifyJson,
  typeOfValue,
  valueAt,
} from "../../src/base/json.ts";
import type { Path } from "../editor/document.ts";
import { asText } from "../language/format.ts";
import { t } from "../language/index.ts";
import { BareInput, Button, Field, FieldHead, isSend } from "../ui/controls.tsx";
import { numbered } from "../ui/layout.tsx";
import {
  choicesOf,
  isFiles,
  isLines,
  jsonIn,
  linesIn,
  listIn,
  objectIn,
  type Property,
  propertiesOf,
  textIn,
  typeOf,
  valueFrom,
} from "./schema.ts";
import { blankOf, fit, hasParts, itemOf, nameOf, shapesOf } from "./shapes.ts";

/** One field that is typed in. */
export interface Leaf {
  path: Path;
  shape: JsonObject;
  value: Json | undefined;
  about: { label: string; aside: string; hint: string; problem?: string; tools: ReactNode };
  onChange(value: Json | undefined): void;
}

/** Holds the form's values, and draws the fields that are typed in. */
export interface Host {
  /** Undefined takes the key out. */
  set(path: Path, value: Json | undefined, typing?: boolean): void;
  insert(path: Path, item: Json): void;
  remove(path: Path): void;
  field(leaf: Leaf): ReactNode;
  problemAt?(path: Path): string | undefined;
  /** In the editor, the placeholders that may stand for the value at a path. */
  placeholders?(path: Path): string[];
}

interface ValueProps {
  host: Host;
  path: Path;
  property: Property;
  value: Json | undefined;
  /** Given where the value is an item or a field that the person added. */
  onRemove?(): void;
}

const PLACEHOLDER: JsonObject = {};

/** A choice of a sign or a space, such as a delimiter, is quoted so that it can be seen. */
export function choiceText(choice: Json | undefined): string {
  if (typeof choice === "boolean") return t(choice ? "Yes" : "No");
  return /[\p{L}\p{N}]/u.test(asText(choice)) ? asText(choice) : stringifyJson(choice);
}

function Choice({ shape, value, about, onChange, more }: Leaf & { more: string[] }) {
  const all = [...choicesOf(shape), ...more, ...(value === undefined ? [] : [value])];
  return (
    <Field {...about}>
      {(control) => (
        <select
          {...control}
          value={stringifyJson(value) ?? ""}
          onChange={({ target }) => onChange(jsonIn(target.value))}
        >
          <option value="">
            {(shape.default ?? null) !== null && t("Default: {value}", { value: choiceText(shape.default) })}
          </option>
          {[...new Map(all.map((each) => [stringifyJson(each), each]))].map(([key, each]) => (
            <option key={key} value={key}>
              {choiceText(each)}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

function Items({ host, path, property, value }: ValueProps) {
  const { name, label = name, schema, root } = property;
  const items = listIn(value);
  // Rows move up after a removal, and none may keep the shape that was chosen for another.
  const [removals, setRemovals] = useState(0);
  const [next = {}] = shapesOf(itemOf(schema, items.length), root);
  return (
    <>
      {numbered(items).map(([index, item]) => (
        <ValueField
          key={`${removals} ${index}`}
          host={host}
          path={[...path, index]}
          property={{ name: `${label} ${index + 1}`, schema: itemOf(schema, index), root, required: false }}
          value={item}
          onRemove={() => {
            host.remove([...path, index]);
            setRemovals(removals + 1);
          }}
        />
      ))}
      {items.length < Number(schema.maxItems ?? Infinity) && (
        <div>
          <Button icon="plus" onClick={() => host.insert([...path, items.length], blankOf(next))}>
            {t("Add to {name}", { name: label })}
          </Button>
        </div>
      )}
    </>
  );
}

/** The fields of an object: those of its schema, any others that it has, and where the schema is open, new ones. */
export function Fields({ host, path, property: { schema, root }, value }: ValueProps) {
  const declared = propertiesOf(schema, root);
  const given = Object.keys(objectIn(value));
  // A field stays while it is emptied, though its key has left the value.
  const [added, setAdded] = useState(given);
  const [typed, setTyped] = useState("");
  const others = [...new Set([...added, ...given])].filter(
    (key) => !declared.some(({ name }) => name === key),
  );
  const extra = schema.additionalProperties ?? Object.values(objectIn(schema.patternProperties))[0];
  const list = useRef<HTMLDivElement>(null);
  function add(): void {
    if (!typed.trim()) return;
    flushSync(() => {
      setAdded([...others, typed.trim()]);
      setTyped("");
    });
    list.current?.previousElementSibling
      ?.querySelector<HTMLElement>("input:not([hidden]), textarea")
      ?.focus();
  }
  const part = (property: Property, onRemove?: () => void) => (
    <ValueField
      key={property.name}
      host={host}
      path={[...path, property.name]}
      property={property}
      value={valueAt(value, [property.name])}
      onRemove={onRemove}
    />
  );
  return (
    <>
      {/* In one list, a field keeps the focus when a schema that loads later declares it. */}
      {[
        ...declared.map((each) => part(each)),
        ...others.map((name) =>
          part({ name, schema: objectIn(extra), root, required: false }, () => {
            host.set([...path, name], undefined);
            setAdded(others.filter((other) => other !== name));
          }),
        ),
      ]}
      {(extra ?? declared.length === 0) && (
        <div className="row" ref={list}>
          <BareInput
            label={t("Name of a new field")}
            value={typed}
            onChange={setTyped}
            onKeyDown={(event) => {
              if (!isSend(event)) return;
              event.preventDefault();
              add();
            }}
          />
          <Button icon="plus" label={t("Add the field")} onClick={add} />
        </div>
      )}
    </>
  );
}

/** Which of its shapes the value is shown in. Each keeps what was typed in it while another is tried. */
function useShape({ host, path, property: { schema, root }, value }: ValueProps) {
  const own = shapesOf(schema, root);
  const isWhole = own.every((each) => hasParts(each) && !isLines(each));
  const offered = host.placeholders && isWhole ? [...own, PLACEHOLDER] : own;
  const [chosen, setChosen] = useState<number>();
  const kept = useRef(new Map<number, Json | undefined>());
  const isBlank = value === undefined || value === "";
  const scores = offered.map((each) => (isBlank ? 1 : Math.max(fit(each, value), isLines(each) ? 0.1 : 0)));
  const best = Math.max(...scores);
  // A file may hold what its schema doesn't allow, and the form must still show it.
  const shapes = best > 0 ? offered : [...offered, { type: typeOfValue(value) }];
  const fitting = best > 0 ? scores.indexOf(best) : offered.length;
  const index = chosen !== undefined && scores[chosen] ? chosen : fitting;
  function choose(next: number): void {
    const shape = shapes[next] ?? {};
    kept.current.set(index, value);
    const isText = !hasParts(shape) && !isContainer(value) && !isBlank;
    const carried = isText ? valueFrom(textIn(value), shape) : undefined;
    const blank = hasParts(shape) || typeof path.at(-1) === "number" ? blankOf(shape) : undefined;
    host.set(path, carried ?? kept.current.get(next) ?? blank);
    setChosen(next);
  }
  return { shapes, index, choose, hold: () => setChosen(index) };
}

/** A list of one-line texts. A placeholder on the first line would be taken for the whole list. */
const fitsLines = (value: Json | undefined) =>
  !/^\s*\{\{/.test(textIn(listIn(value)[0])) &&
  listIn(value).every((each) => typeof each === "string" && linesIn(each)[0] === each);

export function ValueField(props: ValueProps) {
  const { host, path, property, value, onRemove } = props;
  const { name, label = name, required } = property;
  const { shapes, index, choose, hold } = useShape(props);
  const shape = shapes[index] ?? {};
  const [asLines] = useState(fitsLines(value));
  const isInLines = isLines(shape) && (asLines || typeof value === "string");
  const [opened, setOpened] = useState(value !== undefined);
  // A schema that loads late must not swap the field for a list of choices while somebody types in it.
  const [wasTypedIn, setWasTypedIn] = useState(false);
  const isChoice = choicesOf(shape).length > 0 && !wasTypedIn;
  const isItem = typeof path.at(-1) === "number";
  const isTyped = !hasParts(shape) || isInLines || (isFiles(shape) && !host.placeholders);
  const clear = !isTyped && !required && value !== undefined ? () => host.set(path, undefined) : undefined;
  const tools = (
    <>
      {shapes.length > 1 && (
        <select
          className="quiet"
          aria-label={t("Kind of {name}", { name: label })}
          value={index}
          onChange={({ target }) => {
            setWasTypedIn(false);
            choose(Number(target.value));
          }}
        >
          {numbered(shapes).map(([at, each]) => (
            <option key={at} value={at}>
              {each === PLACEHOLDER ? t("placeholder") : titleOf(each, shapes)}
            </option>
          ))}
        </select>
      )}
      {(onRemove ?? clear) && (
        <Button
          look="quiet"
          icon="remove"
          label={t("Remove {name}", { name: label })}
          onClick={onRemove ?? clear}
        />
      )}
    </>
  );
  const kind = shapes.length > 1 ? "" : t(isLines(shape) && !isInLines ? "list" : nameOf(shape));
  const aside = [kind, required && t("required")].filter(Boolean).join(" · ");
  const about = { label, aside, hint: textIn(shape.description), problem: host.problemAt?.(path), tools };
  if (isTyped) {
    const leaf: Leaf = {
      path,
      shape,
      about,
      value: value === "" ? undefined : value,
      onChange(next) {
        hold();
        setWasTypedIn(!isChoice);
        host.set(path, next === undefined && isItem ? "" : next, true);
      },
    };
    return isChoice ? <Choice {...leaf} more={host.placeholders?.(path) ?? []} /> : host.field(leaf);
  }
  const Parts = typeOf(shape) === "array" ? Items : Fields;
  // A schema may hold itself, so a deep group opens only on request.
  const isClosed = Parts === Fields && !opened && value === undefined && path.length > (required ? 4 : 1);
  return (
    <fieldset className="parts stack tight" aria-label={label}>
      <FieldHead aside={aside} tools={tools}>
        <strong>{label}</strong>
      </FieldHead>
      {about.hint && <small className="muted">{about.hint}</small>}
      {value === undefined && isContainer(shape.default) && Object.keys(shape.default).length > 0 && (
        <small className="muted">{t("Default: {value}", { value: stringifyJson(shape.default) })}</small>
      )}
      {isClosed ? (
        <div>
          <Button icon="plus" onClick={() => setOpened(true)}>
            {t("Add {name}", { name: label })}
          </Button>
        </div>
      ) : (
        <Parts key={index} {...props} property={{ ...property, schema: shape }} />
      )}
    </fieldset>
  );
}

/** Two shapes of one type go by their titles, or else by their fields. */
function titleOf(shape: JsonObject, all: JsonObject[]): string {
  const isAlone = all.filter((each) => nameOf(each) === nameOf(shape)).length === 1;
  const fixed = Object.values(objectIn(blankOf(shape))).map(textIn);
  const own = fixed.join(", ") || textIn(shape.title) || Object.keys(objectIn(shape.properties)).join(", ");
  return (!isAlone && own) || t(nameOf(shape));
}
