import type { Engine } from '../../engine/host/engine';
import { nameOf } from '../../engine/overview/labels';
import type { RunSubject } from '../../engine/overview/page-data';
import { isOpen } from '../../engine/record/resource';
import { todosOf } from '../../engine/workflow/phases';
import { selectionBrief } from '../actions/send';
import { onTodos, type Target } from '../actions/targets';
import { input, pickOne, resourceItem } from '../dialogs';
import type { Host } from '../host';
import type { OpenPage } from '../panels/pages';
import { versionShown } from '../review/shown';
import { keepTextOnError } from '../unsent-text';
import { lastChoices, startRun } from './start';

/** The ways into a run: a plan, some to-dos, a sentence or a selection. */
export function registerStarts(host: Host, open: OpenPage): void {
  const { folders } = host;

  async function runPlan(given: Target = {}): Promise<void> {
    const engine = await folders.pick(given.root);
    const ref = engine && (given.ref ?? (await pickPlan(engine)));
    if (!engine || !ref) return;
    const plan = engine.environment.read(ref, 'plan');
    const approves = engine.states()(plan).isApproved ? null : versionShown(engine, plan, given);
    open(engine, {
      shape: 'run',
      env: engine.environment.name,
      plan: plan.ref,
      todos: [],
      approves,
    });
  }
  host.command('vis.runPlan', runPlan);
  host.command('vis.approveAndRun', runPlan);

  /** The first time, the form shows what will run. */
  async function give(engine: Engine, todos: string[], asking = false): Promise<void> {
    const subject: RunSubject = { env: engine.environment.name, plan: null, todos, approves: null };
    const choices = !asking && lastChoices(host, engine);
    if (choices) await startRun(host, engine, subject, choices);
    else open(engine, { shape: 'run', ...subject });
  }
  onTodos(host, 'vis.giveToAgent', 'Give to Agent', (engine, refs) => give(engine, refs));
  onTodos(host, 'vis.giveToAgentWith', 'Give to Agent', (engine, refs) => give(engine, refs, true));

  async function giveNew(engine: Engine | undefined, title: string, brief?: string): Promise<void> {
    const prompt =
      'What should be done? It becomes a to-do, which an agent does in a copy of the project.';
    const text = engine && (await input({ title, prompt }))?.trim();
    if (!engine || !text) return;
    const { ref } = await keepTextOnError(
      text,
      engine.controller.run({ type: 'todo', action: 'create', text, brief }),
    );
    await give(engine, [ref]);
  }
  host.command('vis.giveNew', async () => giveNew(await folders.pick(), 'Give to Agent'));
  host.command('vis.giveSelection', async () => {
    const { holder, place, brief } = selectionBrief(folders);
    await giveNew(holder ?? (await folders.pick()), `Give ${place} to Agent`, brief);
  });
}

/** A plan with work left in it, that is not running already. */
async function pickPlan(engine: Engine): Promise<string | undefined> {
  const { environment } = engine;
  const stateOf = engine.states();
  const items = environment
    .open('plan')
    .filter((plan) => !stateOf(plan).running && todosOf(environment, plan).some(isOpen))
    .map((plan) => ({
      ...resourceItem(plan),
      description: `${nameOf(plan)} · ${stateOf(plan).name}`,
    }));
  return (await pickOne(items, 'No plan has to-dos left to run. Ask an agent for one.'))?.ref;
}
