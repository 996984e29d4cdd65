// What an agent step has open while it works: its skills, its workspace and its sandbox. All of it is made from
// the conversation, so that any process can take the step up.

import { constants } from "node:fs";
import { copyFile, mkdir, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { SkillwinchError } from "../base/errors.ts";
import { canonicalJson } from "../base/json.ts";
import { memo } from "../base/memo.ts";
import { CallFiles } from "../call/files/call-files.ts";
import { type Mask, secretsOf } from "../call/secrets.ts";
import type { SkillCall } from "../call/types.ts";
import { secretsFor } from "../call/user-secrets.ts";
import type { AgentUpdate, WorkspaceChanges } from "../journal/agent-events.ts";
import type { EventBody } from "../journal/events.ts";
import type { RunRecord } from "../journal/record.ts";
import { openRunLibrary, type RunLibrary } from "../library/run-library.ts";
import type { Shell, WorkspaceMount } from "../sandbox/shell/types.ts";
import { OWN_VARIABLES, type WithVariables } from "../sandbox/variables.ts";
import { type Access, mergeAccess } from "../skill/access.ts";
import { mergePermissions } from "../skill/conduct.ts";
import type { PinnedSkill } from "../skill/manifest.ts";
import { declaredTools } from "../tools/declared.ts";
import type { Toolbox } from "../tools/tool.ts";
import { openNamedWorkspace, openPrivateWorkspace } from "../workspace/open.ts";
import type { Workspace } from "../workspace/types.ts";
import type { Conversation } from "./conversation.ts";
import type { AgentHost } from "./host.ts";

/** A second look at a large library within this time would find nothing new. */
const JUST_LOOKED_MS = 1000;

export class Session {
  readonly host: AgentHost;
  readonly call: SkillCall;
  readonly conversation: Conversation;
  /** The active skills, oldest first. */
  skills: PinnedSkill[] = [];
  /** The step's skill, with all that the conversation may reach as its permissions. */
  combined: PinnedSkill & WithVariables;
  access: Access = {};
  mask: Mask | undefined;
  /** The skill with the caller's own secrets: the same object each time. */
  readonly withSecrets: (skill: PinnedSkill) => Promise<PinnedSkill>;

  #applied = 0;
  #workspace: Workspace | undefined;
  #mount: WorkspaceMount | undefined;
  #restrictionsRevision = 0;
  #inputsFolder: string | undefined;
  readonly #inputsOnDisk = new Set<string>();
  #shell: { shell: Shell; key: string } | undefined;
  readonly #toolboxes = new Map<PinnedSkill, { files: CallFiles; toolbox: Promise<Toolbox> }>();
  /** The time of the last event from before this process took the step up. */
  readonly #lastEventAt: number;

  constructor(host: AgentHost, call: SkillCall, conversation: Conversation) {
    this.host = host;
    this.call = call;
    this.conversation = conversation;
    this.combined = call.skill;
    this.withSecrets = memo(secretsFor(host.resources.secrets, call));
    const { events, workingSince } = host.log.record;
    this.#lastEventAt = events.findLast(({ at }) => at < workingSince)?.at ?? workingSince;
    this.catchUp();
  }

  get record(): RunRecord {
    return this.host.log.record;
  }

  get address(): string {
    return this.host.at.address;
  }

  /** From each form of the active skills' secrets to its label. */
  get secrets(): Map<string, string> {
    return secretsOf(this.combined, this.host.resources.env);
  }

  /** The most of a file that the model is shown at once. */
  get pageTokens(): number {
    return Math.min(Math.max(Math.floor(this.call.view.tokenBudget / 4), 100), 12_000);
  }

  /** Brings the conversation up to date with the run's record. */
  catchUp(): void {
    const { events } = this.record;
    while (this.#applied < events.length) this.conversation.apply(events[this.#applied++] as EventBody);
  }

  async emit(event: EventBody): Promise<void> {
    this.host.log.emit(event);
    this.catchUp();
    const update = "update" in event ? event.update : undefined;
    if (update?.skills || update?.granted || update?.granted_once) await this.openSkills();
    if (update?.folder && this.#workspace && !this.#workspace.mount.named) await this.closeWorkspace();
    if (update?.files) await this.addFiles(update.files);
  }

  async openSkill(pin: string): Promise<PinnedSkill> {
    return this.withSecrets(await this.host.library.open(pin));
  }

  /** Reads the active skills' permissions anew, so that one which has been taken back is gone. */
  async openSkills(pins = this.record.pins): Promise<void> {
    const { host, conversation } = this;
    this.skills = await Promise.all(conversation.skills.map(({ name }) => this.openSkill(pins[name] ?? "")));
    for (const skill of this.skills) {
      const lost = await host.revoked(skill);
      if (lost.length === 0) continue;
      const message = `${skill.name} has lost what it had when it was loaded: ${lost.join("; ")}. Allow that again and resume the run, or cancel it.`;
      throw new SkillwinchError("SKILL_PERMISSION_DENIED", message, { revoked: lost, resumable: true });
    }
    const standing = this.skills.map(({ access }) => access ?? {});
    this.access = mergeAccess([...standing, conversation.granted, conversation.grantedOnce]);
    const own = this.skills.map(({ permissions }) => permissions);
    this.combined = await this.withSecrets({
      ...this.call.skill,
      permissions: mergePermissions(own, this.access),
    });
    this.mask = host.resources.maskFor(this.combined);
  }

  runLibrary(): Promise<RunLibrary> {
    const { start, pins } = this.record;
    return openRunLibrary(
      this.host.library,
      { role: start.role, tenant: start.tenant, drafts: start.drafts, pins },
      JUST_LOOKED_MS,
    );
  }

  /** Nothing is on disk until its `prepare` is called. */
  get workspace(): Workspace {
    const { host, conversation, record } = this;
    const { store, sandbox, home } = host.resources;
    this.#workspace ??= conversation.folder
      ? openNamedWorkspace({
          folder: conversation.folder,
          home,
          projectDir: host.projectDir,
          trustedRoots: host.trustedRoots(),
          files: store.files,
          runId: record.runId,
          lastEventAt: this.#lastEventAt,
          activity: () => this.#shell?.shell.activity(),
        })
      : openPrivateWorkspace({
          root: sandbox.scratchPath(),
          files: store.files,
          state: Object.fromEntries([
            ...[...conversation.deleted].map((path) => [path, null]),
            ...conversation.files,
          ]),
          copyOf: (this.skills[0]?.entry.kind === "instructions" && this.skills[0].dir) || undefined,
        });
    return this.#workspace;
  }

  async addFiles(files: NonNullable<AgentUpdate["files"]>): Promise<void> {
    if (this.#workspace && "add" in this.#workspace)
      await (this.#workspace as ReturnType<typeof openPrivateWorkspace>).add(files);
  }

  get #inputs(): string {
    this.#inputsFolder ??= this.host.resources.sandbox.scratchPath();
    return this.#inputsFolder;
  }

  /** Where the model's commands find the workspace. */
  get workspacePath(): string {
    return this.host.resources.sandbox.paths.workspace(this.workspace.mount);
  }

  get inputsPath(): string {
    return this.host.resources.sandbox.paths.inputs(this.#inputs);
  }

  skillPath(skill: PinnedSkill): string {
    return this.host.resources.sandbox.paths.skill(skill);
  }

  /** Puts the workspace and the inputs on disk, for a process that is about to use them. */
  async mount(): Promise<WorkspaceMount> {
    const { workspace } = this;
    await workspace.prepare();
    if (!this.#mount) await mkdir(this.#inputs, { recursive: true, mode: 0o700 });
    for (const { name, hash } of this.conversation.inputs.values()) {
      if (this.#inputsOnDisk.has(name)) continue;
      const path = join(this.#inputs, name);
      await mkdir(dirname(path), { recursive: true });
      await copyFile(await this.host.resources.store.files.pathOf(hash), path, constants.COPYFILE_FICLONE);
      this.#inputsOnDisk.add(name);
    }
    const { hidden, readOnly, revision } = workspace.restrictions();
    this.#restrictionsRevision = revision;
    const rehearsed = this.record.start.dry_run && workspace.mount.named ? [workspace.mount.host] : [];
    this.#mount = { ...workspace.mount, hidden, readOnly: [...rehearsed, ...readOnly], inputs: this.#inputs };
    return this.#mount;
  }

  /** The turn's sandbox. Another skill, grant or protected file takes a new one, which ends the background commands. */
  async shell(packages = this.access.packages): Promise<Shell> {
    const { skills, combined, call, host } = this;
    const mount = await this.mount();
    const key = canonicalJson([
      skills.map(({ hash }) => hash),
      combined.permissions,
      packages,
      mount.host,
      this.#restrictionsRevision,
    ]);
    if (this.#shell?.key === key) return this.#shell.shell;
    await this.#closeShell();
    const shell = host.resources.sandbox.shell({
      skills,
      permissions: combined.permissions,
      [OWN_VARIABLES]: combined[OWN_VARIABLES],
      packages,
      mount,
      files: host.resources.store.files,
      log: (message) => call.view.emit({ type: "step_logged", step: this.address, message }),
    });
    this.#shell = { shell, key };
    return shell;
  }

  /** Background commands may change files up to their last moment. */
  async #closeShell(): Promise<void> {
    const shell = this.#shell?.shell;
    try {
      if (shell?.activity()) await this.workspace.track(() => shell.close());
    } finally {
      await shell?.close();
    }
  }

  /** Does work that may change the user's folder, be it through permissions of its own. */
  async track<T>(work: () => Promise<T>): Promise<T> {
    if (!this.conversation.folder) return work();
    await this.mount();
    return this.workspace.track(work);
  }

  /** The sandbox that this turn's commands have used, if any has run. */
  get usedShell(): Shell | undefined {
    return this.#shell?.shell;
  }

  get background(): string[] {
    return this.#shell?.shell.background() ?? [];
  }

  /** A skill's declared tools run under its own permissions alone. Call `mount` before one that takes paths. */
  toolbox(skill: PinnedSkill): Promise<Toolbox> {
    const known = this.#toolboxes.get(skill);
    if (known) return known.toolbox;
    const { resources } = this.host;
    const isOwn = skill.name === this.call.skill.name;
    // The tools are made once, and each of their processes gets the packages that are granted by then.
    const equipped = Object.defineProperty({ ...(isOwn ? this.call.skill : skill) }, "access", {
      enumerable: true,
      get: (): Access => ({ ...skill.access, packages: this.access.packages }),
    });
    const call = { ...this.call, skill: equipped, params: isOwn ? this.call.params : {} };
    const files = new CallFiles(call, () => resources.sandbox.workspace(skill, this.#mount), resources);
    const toolbox = declaredTools(call, files, resources);
    this.#toolboxes.set(skill, { files, toolbox });
    return toolbox;
  }

  /** The changes to a private workspace go with each tool's result. Those to the user's folder are journalled at the end. */
  async capturePrivate(paths?: string[]): Promise<WorkspaceChanges | undefined> {
    return this.conversation.folder ? undefined : this.#capture(paths);
  }

  /** Ends the sandbox, and journals what is left of the workspace's changes. */
  async close(): Promise<void> {
    try {
      await this.closeWorkspace();
    } finally {
      if (this.#inputsFolder) await rm(this.#inputsFolder, { recursive: true, force: true });
    }
  }

  async #capture(paths?: string[]): Promise<WorkspaceChanges | undefined> {
    return this.#workspace?.capture({ paths, secrets: [...this.secrets.keys()] });
  }

  async closeWorkspace(): Promise<void> {
    const ranProcesses = this.#mount !== undefined;
    await this.#closeShell();
    for (const { files } of this.#toolboxes.values()) await files.dispose();
    this.#toolboxes.clear();
    this.#shell = this.#mount = undefined;
    const workspace = this.#workspace;
    if (!workspace) return;
    try {
      // A command that was cut off in a private workspace starts again from the files as they were before it.
      const cutOff = this.conversation.round.some(({ started, result }) => started && !result);
      const changes = workspace.mount.named || (ranProcesses && !cutOff) ? await this.#capture() : undefined;
      for (const message of workspace.takeReports())
        this.host.log.emit({
          type: "step_logged",
          step: this.address,
          message: this.mask?.(message) ?? message,
        });
      if (!changes) return;
      await this.emit({ type: "agent_updated", step: this.address, update: { workspace: changes } });
      await this.host.log.flush();
    } finally {
      this.#workspace = undefined;
      await workspace.close();
    }
  }
}
