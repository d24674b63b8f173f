import { forkSettings } from '../../config/variables';
import { runInTerminal } from '../../forks/commands/in-terminal';
import { Forks } from '../../forks/forks';
import { labelOf } from '../../record/resource';
import { awaitsPick, openAttemptOf, proposalOf, spanOf } from '../../runs/view';
import { messageOf, Refusal, UsageError } from '../../system/errors';
import { git } from '../../system/git';
import { oneLine } from '../../system/text';
import { canConfirm, readLine } from '../confirm';
import { warn } from '../invocation';
import { branchNamedBy } from './branch';
import { jobOf, type RunCommand, type RunCommandContext } from './context';
import { hasWork, narrowed } from './diff';

/** A tree, and the commit of the user's that it grows from. */
interface Trial {
  readonly tree: string;
  readonly parent: string | undefined;
  readonly name: string;
}

/** `vis plan try` and `vis todo try`: a throwaway copy of the work, with a command or a shell in it. */
export const tryOut: RunCommand = async (context, args, options) => {
  try {
    return await openCopy(context, args, options);
  } catch (error) {
    if (!options.keepOpen || !canConfirm(context)) throw error;
    warn(messageOf(error));
    await readLine('Press Enter to close this terminal.');
    // The user has read the error. For any other code, VS Code would show one of its own.
    return 0;
  }
};

const openCopy: RunCommand = async (context, [n = '', ...words], { attempt, branch }) => {
  const { environment, type, home, variables: env } = context;
  const config = await context.config();
  const command = words.length > 1 ? words : (words[0] ?? config.forks.try);
  const opensShell = words.length === 0 && process.stdin.isTTY;
  if (command === undefined && !opensShell)
    throw new UsageError(`Outside a terminal it needs a command: vis ${type} try ${n} -- COMMAND`);
  const { name, ...trial } =
    type === 'plan' || branch ? await ofBranch(context, n) : await ofTodo(context, n, attempt);
  const settings = (): ReturnType<typeof forkSettings> => ({ ...forkSettings(config), env });
  const forks = new Forks({ root: environment.root, home, settings });
  warn(`Making a copy of ${name}. Nothing that you do in it is kept.`);
  const result = await forks.withCopy(trial, async (copy) => {
    warn(`It is in ${copy.folder}, and PORT is ${(await copy.variables()).PORT}.`);
    if (words.length === 0 && command !== undefined) warn(`$ ${oneLine(String(command), 200)}`);
    const code = command === undefined ? 0 : await runInTerminal(command, copy);
    if (!opensShell) return code;
    warn('Leave this shell to remove the copy.');
    await runInTerminal([env.SHELL ?? env.ComSpec ?? 'sh'], copy);
    return 0;
  });
  if (typeof result === 'number') return result;
  throw new Refusal(`The copy could not be set up.\n${result.output}`);
};

async function ofBranch(context: RunCommandContext, n: string): Promise<Trial> {
  const { name } = branchNamedBy(context, n);
  const { forks } = context;
  const tip = await forks.tip(name);
  if (tip === null) throw new Refusal(`The branch ${name} has been merged or deleted.`);
  return { tree: (await forks.baseTree({ to: 'branch', branch: name })) ?? '', parent: tip, name };
}

/** What it would land, merged with the other work, or else what it has landed. */
async function ofTodo(context: RunCommandContext, n: string, attempt?: number): Promise<Trial> {
  const { environment, forks, ask } = context;
  const todo = environment.read(n, 'todo');
  const { run, job: whole } = jobOf(context, todo, hasWork) ?? {};
  const name = `the work of ${labelOf(todo)}`;
  if (!run?.isolated || !whole) {
    const [span] = await forks.committedWork([todo.ref]);
    if (!span) throw new Refusal(`No run or commit has ${name}.`);
    const tree = await git(await forks.repository(), ['rev-parse', `${span.after}^{tree}`]);
    return { tree, parent: span.after, name };
  }
  if (attempt === undefined && whole.attempts.filter(awaitsPick).length > 1)
    throw new UsageError(`${labelOf(todo)} has several attempts. Name one with --attempt.`);
  const job = narrowed(context, whole, attempt);
  const { after } = spanOf(job) ?? (await ask('peek', openAttemptOf(job)?.fork ?? ''));
  return { tree: after, parent: proposalOf(job)?.history, name };
}
