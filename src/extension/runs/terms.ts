import * as vscode from 'vscode';
import {
  type AgentSpec,
  DEFAULT_AT_ONCE,
  type Engine,
  isOpen,
  labelOf,
  MAX_AT_ONCE,
  oneLine,
  Refusal,
  type RunTerms,
  todosOf,
} from '../../engine';
import { inert } from '../inert';
import { agentTitle } from '../seats/names';

const TITLE = 'Run Plan in Parallel';

/** An approved plan with work left in it, that is not running already. */
export async function pickPlan(engine: Engine): Promise<string | undefined> {
  const { environment } = engine;
  const running = engine.runs().filter(({ env }) => env === environment.name);
  const items = environment
    .open('plan')
    .filter((plan) => plan.data.status === 'approved' && environment.approval(plan) === 'approved')
    .filter(({ ref }) => !running.some(({ plan }) => plan === ref))
    .flatMap((plan) => {
      const { length } = todosOf(environment, plan).filter(isOpen);
      const description = `${labelOf(plan)} · ${length} open ${length === 1 ? 'to-do' : 'to-dos'}`;
      return length > 0
        ? { label: inert(oneLine(plan.title, 200)), description, ref: plan.ref }
        : [];
    });
  if (items.length === 0) throw new Refusal('No approved plan has to-dos left to run.');
  return (await pick(items, 'Which plan?'))?.ref;
}

/** Asks for the rest, offering what was chosen `last`. `undefined` if the user backs out. */
export async function askTerms(
  engine: Engine,
  plan: string,
  last: Partial<RunTerms>,
): Promise<RunTerms | undefined> {
  const [isolates, settings] = await Promise.all([engine.forks.isolates(), engine.config()]);
  const agents = await pickAgents(await engine.agents(), last.agents ?? []);
  if (!agents) return undefined;
  const atOnce = isolates ? await askAtOnce(last.atOnce ?? DEFAULT_AT_ONCE) : 1;
  if (!atOnce) return undefined;
  const check = await vscode.window.showInputBox({
    title: TITLE,
    prompt: isolates
      ? 'The command that must pass on the merged result before a to-do lands. Empty for none.'
      : 'The command that must pass before a to-do is done. This folder is not in git, so its to-dos run in place, one at a time.',
    placeHolder: 'npm test',
    value: last.check ?? settings.check,
    ignoreFocusOut: true,
  });
  if (check === undefined) return undefined;
  const review = isolates && (await pickReview(last.review ?? true));
  if (review === undefined) return undefined;
  return {
    env: engine.environment.name,
    plan,
    agents,
    atOnce,
    check: check.trim() || null,
    review,
    ...{ todos: [], reviewer: null, land: null, budget: null, standalone: true },
  };
}

async function pickAgents(
  all: readonly AgentSpec[],
  last: readonly AgentSpec[],
): Promise<AgentSpec[] | undefined> {
  const items = all.map((agent) => {
    return {
      label: agentTitle(agent.name),
      picked: last.some(({ name }) => name === agent.name),
      agent,
    };
  });
  for (let placeHolder = 'Which agents?'; ; placeHolder = 'Tick at least one agent') {
    const options = { title: TITLE, placeHolder, canPickMany: true, ignoreFocusOut: true } as const;
    const chosen = await vscode.window.showQuickPick(items, options);
    if (chosen?.length !== 0) return chosen?.map(({ agent }) => agent);
  }
}

async function askAtOnce(last: number): Promise<number | undefined> {
  const isValid = (count: number): boolean =>
    Number.isInteger(count) && count >= 1 && count <= MAX_AT_ONCE;
  const typed = await vscode.window.showInputBox({
    title: TITLE,
    prompt: 'How many to-dos at once?',
    value: String(last),
    validateInput: (text) => (isValid(Number(text)) ? null : `A number from 1 to ${MAX_AT_ONCE}.`),
    ignoreFocusOut: true,
  });
  return typed === undefined ? undefined : Number(typed);
}

async function pickReview(last: boolean): Promise<boolean | undefined> {
  const items = [
    { label: 'After my review', description: 'Show me each diff first', review: true },
    { label: 'At once', description: 'As soon as the check passes', review: false },
  ];
  return (await pick(last ? items : items.reverse(), 'When does a to-do land?'))?.review;
}

function pick<Item extends vscode.QuickPickItem>(
  items: Item[],
  placeHolder: string,
): Thenable<Item | undefined> {
  return vscode.window.showQuickPick(items, { title: TITLE, placeHolder, ignoreFocusOut: true });
}
