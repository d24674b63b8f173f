import type { CommanderError } from 'commander';
import { readSeat } from '../seats/seat-file';
import type { Controller } from '../resources/controller';
import { Refusal } from '../system/errors';
import type { Installation } from '../system/installation';
import { printable } from '../system/text';
import { Workspace } from '../host/workspace';
import type { CommandOutput } from './output/command-output';
import { problemLines } from './output/format';

const PART_LENGTH = 32 * 1024;

/** One run of the command: who calls, on which record, and how they want the answer. */
export interface Invocation {
  readonly workspace: Workspace;
  readonly controller: Controller;
  readonly home: string;
  readonly installation: Installation;
  readonly json: boolean;
}

/** Who calls, and on which record. */
export interface CallerContext {
  readonly root: string;
  readonly env?: string;
  readonly home: string;
  readonly installation: Installation;
  readonly seat: string | null;
}

export function invocationIn(context: CallerContext, json: boolean): Invocation {
  const { root, env, home, installation, seat } = context;
  const workspace = new Workspace({ root, home, log: { info: () => undefined, error: warn } });
  const cwd = seat ? readSeat(workspace.state, seat)?.launch.cwd : undefined;
  const controller = workspace.controller({ actor: seat ? 'agent' : 'user', seat, cwd }, env);
  return { workspace, controller, home, installation, json };
}

/** Commander has printed the help or the mistake itself. */
export function usageExitCode({ exitCode }: CommanderError): number {
  return exitCode === 0 ? 0 : 2;
}

/** Prints `value` under `--json`, and otherwise the text, with no escape code left in it. */
export function print(
  { json }: Pick<Invocation, 'json'>,
  value: unknown,
  text: string | (() => string) = '',
): void {
  if (json && isIterable(value)) return printArray(value);
  const output = json ? JSON.stringify(value) : printable(typeof text === 'string' ? text : text());
  if (output !== '') process.stdout.write(`${output}\n`);
}

export function isIterable(value: unknown): value is Iterable<unknown> {
  return typeof value === 'object' && value !== null && Symbol.iterator in value;
}

/** In parts, so that a long list is never held as one text. */
function printArray(items: Iterable<unknown>): void {
  let text = '[';
  let separator = '';
  for (const item of items) {
    text += separator + JSON.stringify(item);
    separator = ',';
    if (text.length < PART_LENGTH) continue;
    process.stdout.write(text);
    text = '';
  }
  process.stdout.write(`${text}]\n`);
}

export function printAnswer(invocation: Invocation, answer: CommandOutput): void {
  const { value, text, problems = [], warning } = answer;
  const { stdout } = process;
  const terminal = stdout.isTTY && {
    width: stdout.columns || Infinity,
    hasColours: stdout.hasColors(),
  };
  const laidOut = !invocation.json && terminal && answer.forTerminal?.(terminal);
  if (laidOut) stdout.write(`${laidOut}\n`);
  else print(invocation, invocation.json && value(), text);
  for (const line of problemLines(problems)) warn(line);
  if (warning) warn(warning);
}

export function warn(message: string): void {
  process.stderr.write(`vis: ${printable(message)}\n`);
}

export function refuseToAgents({ controller }: Invocation, what: string): void {
  if (controller.caller.actor === 'agent') throw new Refusal(onlyTheUser(what));
}

export function onlyTheUser(what: string): string {
  return `Only the user may use "${what}". Ask them: vis question ask "…"`;
}
