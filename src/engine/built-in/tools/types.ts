import type { ApprovalRequest, ApprovalVerdict, Denial } from '../../agents/chat/chat-view';
import type { CodeRun } from '../../agents/chat/code-run';
import type { Config } from '../../config/config';
import type { ConfigVariables } from '../../config/variables';
import type { Installation } from '../../system/installation';
import type { Log } from '../../system/log';
import type { Subscription } from '../../system/signal';
import type { CodeBlock, Extension, ExtensionContext, ModelQuestion } from '../extensions/api';

export interface ToolboxOptions {
  /** The workspace, by which approvals, trust and the repository's extensions are found. */
  readonly root: string;
  /** Where the session works: `root`, or a fork of it. */
  readonly cwd: string;
  /** Commands run without asking, under the same policy as those of any sandboxed agent. */
  readonly sandboxed?: boolean;
  /** What every process in that fork gets, such as `PORT`. */
  readonly forkVariables?: ConfigVariables;
  /** `~/.vis`. */
  readonly home: string;
  readonly installation: Installation;
  /** The environment of commands. Provider keys are removed from it. */
  readonly env: ConfigVariables;
  readonly config: Config;
  /** `vis()` and `vis` in a command act on this record, as the agent in this seat. */
  readonly record: { readonly root: string; readonly env: string; readonly seat: string };
  readonly host: ToolboxHost;
  readonly log: Log;
  /** Subscribes to the real paths of files that the user saves in the editor. */
  readonly onSaved?: (listener: (path: string) => void) => Subscription;
  /** The loop's own functions and commands. They run in this process, with no time limit. */
  readonly extensions?: readonly Extension<ToolContext>[];
}

export interface ToolboxHost {
  /**
   * Asks the user, one question at a time, with the block's timeout paused. The toolbox remembers
   * `always`. If nobody can be asked, reject with a `Refusal` that mentions `--yes`.
   */
  approve(request: ApprovalRequest, signal: AbortSignal): Promise<ApprovalVerdict | Denial>;
  /** Asked before each write, with absolute paths. Resolves to why it is refused, or `null`. */
  gate(paths: readonly string[]): Promise<string | null>;

  /** Asks the model a single question. */
  askText(question: ModelQuestion, signal: AbortSignal): Promise<string>;
  askCode(question: ModelQuestion, signal: AbortSignal): Promise<CodeBlock[]>;
  /** Keeps keys out of whatever enters Python or leaves it. */
  redact(text: string): string;
  /** Something for the user to see, such as an extension that failed. */
  notice(text: string): void;
}

/** The context of a function that Python calls. */
export interface CallScope {
  /** Aborted once Python no longer waits for the result. */
  readonly signal: AbortSignal;
  /** Pauses the block's timeouts during `work`, such as waiting for children. */
  readonly untimed: <T>(work: () => Promise<T>) => Promise<T>;
  /** Like `untimed`, for a call with its own timeout. The block's overall limit keeps running. */
  readonly withOwnTimeout: <T>(work: () => Promise<T>) => Promise<T>;
  /** Flags something for the user that the block's own output may hide. */
  readonly mark: (marks: BlockFlags) => void;
  /** Adds a line to what the block printed. */
  readonly note: (text: string) => void;
}

export type ToolContext = ExtensionContext & CallScope;

export interface TurnSetup {
  /** For the system prompt: how Python works here, each function, and the extensions' own text. */
  readonly prompt: string;
  /** The names of all extensions, active or not. */
  readonly extensions: readonly string[];
  /** Whether a reload has just cleared the model's variables. */
  readonly variablesLost: boolean;
}

export type SlashCommandResult =
  | { readonly kind: 'command'; readonly output: string; readonly failed: boolean }
  | { readonly kind: 'template'; readonly prompt: string };

export type BlockFlags = Pick<CodeRun, 'denied' | 'exit_code'>;

export interface BlockResult extends BlockFlags {
  readonly status: CodeRun['envelope']['status'];
  /** What it printed, within the cap. */
  readonly output: string;
  /** For the model: the traceback, or what ended the block and whether its variables are gone. */
  readonly error: string | null;
}

export interface FileEdit {
  /** Relative to `cwd`, or absolute outside it. */
  readonly path: string;
  /** `null` where there was, or is, no file. */
  readonly before: string | null;
  readonly after: string | null;
  readonly encoding: 'utf8' | 'base64';
  /** Vis made this edit. Others were only detected during a command, and may be the user's. */
  readonly own?: true;
  readonly undone?: true;
  /** The permissions of a file that was removed. */
  readonly mode?: number;
}
