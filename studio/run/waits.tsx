import type { MouseEvent } from "react";
import { stringifyJson } from "../../src/base/json.ts";
import { visible } from "../../src/base/visible.ts";
import type { Wait } from "../../src/journal/events.ts";
import {
  describeDecision,
  inOneLine,
  isUnattended,
  scopesFor,
  waitText,
} from "../../src/journal/wait-text.ts";
import { WAIT_WORDS } from "../../src/language/waits.ts";
import type { GrantScope } from "../../src/skill/access.ts";
import { api } from "../api/index.ts";
import { SENT, useDraft } from "../drafts.ts";
import { propertiesOf } from "../forms/schema.ts";
import { useSchemaForm } from "../forms/schema-form.tsx";
import { language, t } from "../language/index.ts";
import { useSession } from "../session.ts";
import { BareInput, Button } from "../ui/controls.tsx";
import { useAction, useLoad } from "../ui/hooks.ts";
import { Icon } from "../ui/icon.tsx";
import { Await, Failed, Notice } from "../ui/states.tsx";
import { Attachments } from "./files.tsx";

type Question = Extract<Wait, { reason: "input" }>;

interface WaitProps {
  runId: string;
  onDecided(): void;
}

const TITLES = {
  approval: "{skill} needs approval",
  access: "{skill} asks for access",
  outcome: "Did {skill} take effect?",
} as const;

function Decision({
  runId,
  wait,
  onDecided,
}: WaitProps & { wait: Extract<Wait, { reason: keyof typeof TITLES }> }) {
  const { may, me } = useSession();
  const [{ text: note }, change] = useDraft(wait.id);
  const action = useAction();
  // The next card moves up at once, so the second half of a double click would decide that one too.
  const decide =
    (verb: "approve" | "deny" | "settle", more?: { happened?: boolean; for?: GrantScope }) =>
    (click: MouseEvent) =>
      click.detail < 2 &&
      action.run(() =>
        api.decide(runId, verb, { wait_id: wait.id, note: note || undefined, ...more }).then(onDecided),
      );
  const unknown = wait.reason === "outcome";
  const title = t(TITLES[wait.reason], { skill: wait.skill });
  const { heading, details } = describeDecision(wait, language.get());
  const isCommand = wait.reason === "access" && wait.params.command !== undefined;
  const scopes = wait.reason === "access" && me.admin && !isCommand ? scopesFor(wait) : [];
  return (
    <section className="wait" aria-label={title} aria-busy={action.busy}>
      <h3 className="row">
        <Icon name={unknown ? "warning" : "lock"} />
        {title}
        <code className="muted push">{wait.step}</code>
      </h3>
      {wait.reason === "access" && (isCommand || wait.params.shared_by || wait.params.server) && (
        <p>{heading}</p>
      )}
      {unknown && (
        <>
          <p>{wait.cause}</p>
          <p>{t("Look for request {id} in the system that it writes to.", { id: wait.request_id })}</p>
        </>
      )}
      <pre className="wait-details">{details.join("\n")}</pre>
      <Failed error={action.error} />
      {wait.reason === "access" && scopes.length === 0 && (
        <Notice tone="plain">
          {t(
            isCommand
              ? "Only the person at the server's machine can allow this, with skillwinch approve."
              : "Only the administrator or the person at the server's machine can grant access.",
          )}
        </Notice>
      )}
      {may("approve") ? (
        <div className="row wrap">
          <BareInput label={t("Note (optional)")} value={note} onChange={(text) => change({ text })} />
          <Button onClick={unknown ? decide("settle", { happened: false }) : decide("deny")}>
            {t(unknown ? "No, do it again" : "Deny")}
          </Button>
          {scopes.toReversed().map((scope) => (
            <Button
              key={scope}
              look={scope === "once" ? "primary" : undefined}
              onClick={decide("approve", { for: scope })}
            >
              {WAIT_WORDS[language.get()].scopes[scope]}
            </Button>
          ))}
          {wait.reason !== "access" && (
            <Button
              look="primary"
              onClick={unknown ? decide("settle", { happened: true }) : decide("approve")}
            >
              {t(unknown ? "Yes, it did" : "Approve")}
            </Button>
          )}
        </div>
      ) : (
        wait.reason !== "access" && (
          <Notice tone="plain">
            {t("Your token lacks the right to approve. Somebody who has it must decide.")}
          </Notice>
        )
      )}
    </section>
  );
}

function AgentQuestion({ runId, wait, onDecided }: WaitProps & { wait: Question }) {
  const [{ text: reply, files }, change] = useDraft(wait.id);
  const action = useAction();
  const say = WAIT_WORDS[language.get()];
  const send = (words: string) =>
    action.run(() => api.resume(runId, { wait_id: wait.id, reply: words }, files).then(onDecided));
  return (
    <form
      className="wait"
      aria-label={say.asks(wait.skill)}
      onSubmit={(event) => {
        event.preventDefault();
        send(reply.trim());
      }}
    >
      <h3 className="row">
        <Icon name="ask" />
        {say.asks(wait.skill)}
      </h3>
      <blockquote className="wait-question">{visible(wait.question ?? "")}</blockquote>
      {wait.choices && (
        <div className="row wrap">
          {wait.choices.map((choice) => (
            <Button key={choice} onClick={(click) => click.detail < 2 && send(choice)}>
              {inOneLine(choice)}
            </Button>
          ))}
        </div>
      )}
      <Failed error={action.error} />
      <div className="row wrap">
        <Attachments files={files} onChange={(chosen) => change({ files: chosen })} />
        <BareInput label={say.answer} value={reply} onChange={(text) => change({ text })} />
        <Button type="submit" look="primary" aria-busy={action.busy}>
          {t("Continue")}
        </Button>
      </div>
    </form>
  );
}

/** Each question as a property of its skill's schema, so that it gets the right kind of field. */
async function propertiesFor(questions: Question[]) {
  return Promise.all(
    questions.map(async ({ step, skill, param, description }) => {
      const found = await api.skill(skill).catch(() => undefined);
      const own = propertiesOf(found?.input_schema).find(({ name }) => name === param);
      const isShared = questions.some((other) => other.param === param && other.step !== step);
      return {
        name: `${step}.${param}`,
        label: isShared ? t("{param}, for step {step} ({skill})", { param, step, skill }) : param,
        required: false,
        root: own?.root ?? {},
        schema: own?.schema ?? { type: "string", description: description ?? "" },
      };
    }),
  );
}

function Questions({ runId, questions, onDecided }: WaitProps & { questions: Question[] }) {
  const { me } = useSession();
  const properties = useLoad(stringifyJson([questions, language.get()]), () => propertiesFor(questions));
  const form = useSchemaForm(`values for ${runId}`, properties.value ?? []);
  const [{ text: reply, files }, change] = useDraft(questions[0]?.id ?? "");
  const action = useAction();
  return (
    <form
      className="wait"
      aria-label={t("More is needed to go on")}
      onSubmit={(event) => {
        event.preventDefault();
        const given = form.read(files);
        if (!given) return;
        const answer = { wait_id: questions[0]?.id, params: given.params, reply: reply.trim() || undefined };
        action.run(async () => {
          await api.resume(runId, answer, [...files, ...given.files]);
          change(SENT);
          onDecided();
        });
      }}
    >
      <h3 className="row">
        <Icon name="ask" />
        {t("More is needed to go on")}
      </h3>
      <Await of={properties}>{() => form.fields}</Await>
      <Failed error={action.error} />
      <div className="row wrap">
        <Attachments files={files} onChange={(chosen) => change({ files: chosen })} />
        {me.model && (
          <BareInput
            label={t("Or reply in your own words")}
            value={reply}
            onChange={(text) => change({ text })}
          />
        )}
        <span className="push" />
        <Button type="submit" look="primary" aria-busy={action.busy}>
          {t("Continue")}
        </Button>
      </div>
    </form>
  );
}

/** All that a run needs from a person. */
export function Waits({ waiting, user, ...props }: WaitProps & { waiting: Wait[]; user?: string }) {
  const { controls } = useSession();
  const questions = waiting.filter((wait) => wait.reason === "input");
  const values = questions.filter(({ question }) => question === undefined);
  return (
    <>
      {questions.length > 0 && !controls(user) && (
        <Notice tone="plain">{t("Only the person who asked can answer.")}</Notice>
      )}
      {controls(user) && values.length > 0 && <Questions {...props} questions={values} />}
      {controls(user) &&
        questions.map(
          (wait) => !values.includes(wait) && <AgentQuestion key={wait.id} {...props} wait={wait} />,
        )}
      {waiting.map((wait) =>
        isUnattended(wait) ? (
          <Notice key={wait.id} tone="plain" icon="delay">
            {waitText(wait, language.get())}
          </Notice>
        ) : (
          wait.reason !== "input" && <Decision key={wait.id} {...props} wait={wait} />
        ),
      )}
    </>
  );
}
