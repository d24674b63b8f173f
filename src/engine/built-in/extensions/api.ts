// The types for writing an extension of Vis's built-in agent. This file imports nothing, and ships as
// `vis-extension.d.ts`.

type Eventually<T> = T | Promise<T>;

/** What a module in `~/.vis/extensions/` exports by default. Only `name` is required. */
export interface Extension<Context = ExtensionContext> {
  /** Lower-case letters, digits and dashes. An extension replaces an earlier one of its name. */
  readonly name: string;
  readonly description?: string;
  /** Extensions that must come before this one. It is active only while they are. */
  readonly requires?: readonly string[];
  /** Asked as each turn starts. An inactive extension adds nothing to the session. */
  readonly active?: (context: Context) => Eventually<boolean>;
  /** Added to the system prompt. Text that stays the same keeps the provider's cache warm. */
  readonly prompt?: string | ((context: Context) => Eventually<string>);
  /** Global async functions in the model's Python, by name. */
  readonly functions?: Readonly<Record<string, SandboxFunction<Context>>>;
  /** Slash commands, by name without the slash. They never start a model turn. */
  readonly commands?: Readonly<Record<string, SlashCommand<Context>>>;
  /** Prompt templates, by name without the slash. */
  readonly templates?: Readonly<Record<string, PromptTemplate>>;
  /** Returns why the final answer is refused, which the model is told, or nothing to accept it. */
  readonly validate?: (answer: Answer, context: Context) => Eventually<string | undefined>;
}

export interface SandboxFunction<Context = ExtensionContext> {
  /** Its Python parameters, such as `path, limit=10`. */
  readonly params?: string;
  /** The first paragraph goes into the system prompt; `doc(name)` gives all of it. */
  readonly doc: string;
  /** Gets the arguments by name, and returns JSON. What it throws is raised in Python. */
  readonly run: (args: Readonly<Record<string, unknown>>, context: Context) => unknown;
}

export interface SlashCommand<Context = ExtensionContext> {
  readonly description: string;
  /** Gets what was typed after the name, and returns markdown for the user. */
  readonly run: (args: string, context: Context) => Eventually<string>;
}

export interface PromptTemplate {
  readonly description?: string;
  /** `$ARGUMENTS` becomes what was typed after the name. Without it, that is appended. */
  readonly text: string;
}

export interface Answer {
  readonly text: string;
  /** The files that this turn has changed, relative to `cwd`. */
  readonly changedFiles: readonly string[];
}

/** It needs a `prompt`, or `messages`, or both: the prompt then comes last. */
export interface ModelQuestion {
  readonly prompt?: string;
  readonly messages?: readonly { readonly role: 'user' | 'assistant'; readonly text: string }[];
  readonly system?: string;
  /** Models to try first. */
  readonly prefer?: readonly string[];
  /** Whether the cheapest model comes next, or the usual one. */
  readonly cheapest?: boolean;
  readonly reasoning?: 'off' | 'low' | 'medium' | 'high';
  readonly temperature?: number;
}

export interface CodeBlock {
  readonly lang: string;
  readonly source: string;
}

export interface CommandResult {
  /** `null` if it was killed, as at the time limit. */
  readonly code: number | null;
  /** Standard output and standard error together. The middle of a long one is left out. */
  readonly output: string;
}

/** Time spent in these calls does not count against the extension's time limit. */
export interface ExtensionContext {
  /** Where the session works: the workspace, or a fork of it. */
  readonly cwd: string;
  /** The `check` command in the user's settings for this project. */
  readonly check: string | null;
  /** Aborted when the user stops the turn. */
  readonly signal: AbortSignal;
  /** Plain text from the cheapest model. */
  readonly askText: (question: ModelQuestion) => Promise<string>;
  /** The fenced code blocks of an answer from the usual model. */
  readonly askCode: (question: ModelQuestion) => Promise<CodeBlock[]>;
  /** Runs a command in `cwd` with no provider key, and in the jail if that is on. Nobody is asked. */
  readonly exec: (command: string) => Promise<CommandResult>;
}
