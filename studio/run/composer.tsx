import { useState } from "react";
import { api } from "../api/index.ts";
import { t } from "../language/index.ts";
import { keptStore, useStore } from "../store.ts";
import { Button, isSend } from "../ui/controls.tsx";
import { useAction } from "../ui/hooks.ts";
import { Failed } from "../ui/states.tsx";
import { Attachments, withFiles } from "./files.tsx";
import { useFileDrop } from "./use-file-drop.ts";

const MODES = { run: "Run", plan_only: "Plan only", dry_run: "Dry run" } as const;

/** Outlives the composer, so that the turn after a rehearsal isn't a real run by surprise. */
const chosenMode = keptStore<string>(sessionStorage, "mode", "run");

const takeFocus = (element: HTMLElement | null) => element?.focus();

interface ComposerProps {
  thread: string;
  draft?: string;
  onStarted(runId: string): void;
}

export function Composer({ thread, draft = "", onStarted }: ComposerProps) {
  const [request, setRequest] = useState(draft);
  const [files, setFiles] = useState<File[]>([]);
  const mode = useStore(chosenMode);
  const dropping = useFileDrop((dropped) => setFiles(withFiles(files, dropped)));
  const action = useAction();
  function submit(event: { preventDefault(): void }): void {
    event.preventDefault();
    if (!request.trim()) return;
    action.run(async () => {
      const runId = await api.start(
        { request, thread, plan_only: mode === "plan_only", dry_run: mode === "dry_run" },
        files,
      );
      setRequest("");
      setFiles([]);
      onStarted(runId);
    });
  }
  return (
    <form className={dropping ? "composer dropping" : "composer"} onSubmit={submit}>
      <Failed error={action.error} />
      <textarea
        ref={takeFocus}
        rows={2}
        aria-label={t("Request")}
        placeholder={t(dropping ? "Drop files to attach them" : "Ask for anything that your skills can do")}
        value={request}
        readOnly={action.busy}
        onChange={(event) => setRequest(event.target.value)}
        onKeyDown={(event) => isSend(event) && submit(event)}
      />
      <div className="row wrap">
        <Attachments files={files} onChange={setFiles} />
        <select
          className="push quiet"
          aria-label={t("Mode")}
          value={mode}
          onChange={(event) => chosenMode.set(event.target.value)}
        >
          {Object.entries(MODES).map(([key, name]) => (
            <option key={key} value={key}>
              {t(name)}
            </option>
          ))}
        </select>
        <Button
          type="submit"
          look="primary"
          icon={action.busy ? "running" : "up"}
          label={t("Send")}
          disabled={!request.trim()}
        />
      </div>
    </form>
  );
}
