import type {
  ApprovalRequest,
  ApprovalVerdict,
  Completion,
  Denial,
} from '../agents/chat/chat-view';
import type { Config } from '../config/config';
import type { ConfigVariables } from '../config/variables';
import type { Installation } from '../system/installation';
import type { Log } from '../system/log';
import type { Subscription } from '../system/signal';
import type { CodeBlock, Extension, ExtensionContext, ModelQuestion } from './extensions/api';

/**
 * All that one session can do besides asking the model: its Python, its functions and its
 * extensions. Opening one is free. It serves one turn, and one block, at a time.
 */
export interface Toolbox {
  /**
   * Decides which extensions are active for this turn.
   * Call it before `dispatch` and `run`.
   */
  beginTurn(config: Config, signal: AbortSignal): Promise<TurnSetup>;
  /** Starts Python ahead of the first block, without waiting for it. */
  prewarm(): void;
  /** What `/name args` means. A command wins over a template. `null` for any other text. */
  dispatch(text: string, signal: AbortSignal): Promise<SlashCommandResult | null>;
  /** Never rejects. Once `signal` is aborted it ends soon, with the status `cancelled`. */
  run(code: string, signal: AbortSignal): Promise<BlockResult>;
  /** Why the final answer is refused, naming the extension, or `null`. */
  validate(answer: string, signal: AbortSignal): Promise<string | null>;
  /** Counts the files that `work` changes, as a merge does, among this turn's edits. `own` names those that it meant to. */
  tracking<T>(work: () => Promise<T>, own?: (result: T) => readonly string[]): Promise<T>;
  /** Counts a child's edits among this turn's. Their paths are from this `cwd`, or absolute. */
  adopt(edits: readonly FileEdit[]): void;
  /** What the turn changed, as plain JSON to keep for `diffOf` and `undoEdits`. */
  endTurn(): FileEdit[];

  /** The commands and templates that the chat box completes. */
  completions(): Promise<Completion[]>;
  /** Follows a settings change: at once if idle, else at the next turn. The policy stays frozen. */
  configure(config: Config): Promise<void>;
  /** The next turn gets the policy of its config, extensions read anew, and a new Python. */
  reload(): void;
  /** The Python process's resident memory, as of its last block. */
  memoryBytes(): number;
  /** Resolves once every process that it started is gone. */
  dispose(): Promise<void>;
}

export interface ToolboxOptions {
  /** The workspace, by which approvals, trust and the repository's extensions are found. */
  readonly root: string;
  /** Where the session works: `root`, or a fork of it. */
  readonly cwd: string;
  /** Commands run unasked, under the same policy as those of any sandboxed agent. */
  readonly sandboxed?: boolean;
  /** What every process in that fork gets, such as `PORT`. */
  readonly forkVariables?: ConfigVariables;
  /** `~/.vis`. */
  readonly home: string;
  readonly installation: Installation;
  /** What commands inherit, less the providers' keys. */
  readonly env: ConfigVariables;
  readonly config: Config;
  /** `vis()` and `vis` in a command act on this record, as the agent in this seat. */
  readonly record: { readonly root: string; readonly env: string; readonly seat: string };
  readonly host: ToolboxHost;
  readonly log: Log;
  /** Tells of each file that the user saves, by its real path, where an editor knows. */
  readonly onSaved?: (listener: (path: string) => void) => Subscription;
  /** The loop's own functions and commands. They run in this process, with no time limit. */
  readonly extensions?: readonly Extension<ToolContext>[];
}

export interface ToolboxHost {
  /**
   * Asks the user, one question at a time; the block's clock stands still. The toolbox itself
   * remembers `always`. Where nobody can be asked, reject with a `Refusal` that names `--yes`.
   */
  approve(request: ApprovalRequest, signal: AbortSignal): Promise<ApprovalVerdict | Denial>;
  /** Asked before each write, with absolute paths. Resolves to why it is refused, or `null`. */
  gate(paths: readonly string[]): Promise<string | null>;
  /** Told of each file that was written, and of none for a command that changed none. */
  wrote?(paths: readonly string[]): void;
  /** The one-shot model. */
  askText(question: ModelQuestion, signal: AbortSignal): Promise<string>;
  askCode(question: ModelQuestion, signal: AbortSignal): Promise<CodeBlock[]>;
  /** Keeps keys out of whatever enters Python or leaves it. */
  redact(text: string): string;
  /** Something for the user to see, such as an extension that failed. */
  notice(text: string): void;
}

export interface ToolContext extends ExtensionContext {
  /** Stops the block's clock while `work` is under way, as when waiting for children. */
  readonly untimed: <T>(work: () => Promise<T>) => Promise<T>;
  /** As `untimed`, for a command or another call with a limit of its own. A longer clock runs on. */
  readonly slow: <T>(work: () => Promise<T>) => Promise<T>;
  /** Tells the user what the block itself may pass over. */
  readonly mark: (marks: BlockFlags) => void;
  /** Adds a line to what the block printed. */
  readonly note: (text: string) => void;
}

export interface TurnSetup {
  /** For the system prompt: how Python works here, each function, and the extensions' own text. */
  readonly prompt: string;
  /** The names of all extensions, active or not. */
  readonly extensions: readonly string[];
  /** Whether a reload has just cost the model its variables, which it should be told. */
  readonly variablesLost: boolean;
}

export type SlashCommandResult =
  | {
      readonly kind: 'command';
      readonly name: string;
      readonly output: string;
      readonly failed: boolean;
    }
  | { readonly kind: 'template'; readonly name: string; readonly prompt: string }
  /** It looks like a command and is none. `message` offers the nearest. */
  | { readonly kind: 'unknown'; readonly message: string };

export interface BlockFlags {
  /** The user denied something that it asked for. */
  readonly denied?: true;
  /** Of its last command that failed: `null` where that was stopped. */
  readonly exit_code?: number | null;
}

export interface BlockResult extends BlockFlags {
  readonly status: 'done' | 'error' | 'timeout' | 'cancelled';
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
  /** Vis itself made it. Any other was only seen while a command ran, and may be the user's. */
  readonly own?: true;
  readonly undone?: true;
  /** The permissions of a file that was removed. */
  readonly mode?: number;
}
