import { isOpen, labelOf, type Summary, textField } from '../../record/resource';
import type { Environment } from '../../resources/environment';
import { type NextStep, Refusal } from '../../system/errors';
import { todosOf } from '../../workflow/phases';
import { Readiness } from '../../workflow/readiness';
import { RunClaims } from '../../workflow/run-claims';
import type { Run, RunScope } from '../model/run';

export interface ResolvedScope extends Pick<Run, 'label' | 'title' | 'plan'> {
  readonly todos: Summary[];
}

/** The to-dos that a new run would do, or a refusal that says why they cannot be run. */
export function resolveScope(scope: RunScope, environment: Environment): ResolvedScope {
  return scope.plan === null ? ofTodos(scope.todos, environment) : ofPlan(scope.plan, environment);
}

function ofPlan(ref: string, environment: Environment): ResolvedScope {
  const plan = environment.read(ref, 'plan');
  const refuse = (why: string, ...next: NextStep[]): never => {
    throw new Refusal(`Cannot run ${labelOf(plan)}: ${why}`, ...next);
  };
  const open = todosOf(environment, plan).filter(isOpen);
  if (!isOpen(plan))
    refuse(`it is ${plan.deleted === null ? textField(plan, 'status') : 'deleted'}.`);
  if (plan.data.status !== 'approved' || environment.approval(plan) !== 'approved')
    refuse('it is not approved as it stands.', {
      hint: 'Run',
      command: `vis plan run ${environment.handle(plan)} --approve`,
    });
  if (open.length === 0) refuse('it has no open to-do.');
  const claims = new RunClaims(environment);
  const taken = open.find((todo) => claims.on(todo));
  if (taken) refuse(`${labelOf(taken)} is in another run.`);
  return { label: labelOf(plan), title: plan.title, plan: plan.ref, todos: open };
}

function ofTodos(refs: readonly string[], environment: Environment): ResolvedScope {
  const named = refs.map((n) => environment.read(n, 'todo'));
  const todos = [...new Map(named.map((todo) => [todo.ref, todo])).values()];
  const [first] = todos;
  if (!first) throw new Refusal('Name a to-do to run.');
  const readiness = new Readiness(environment);
  for (const todo of todos) {
    const hold = readiness.hold(todo, null);
    const isAmongThem = hold?.kind === 'after' && todos.some(({ ref }) => ref === hold.on);
    if (hold && !isAmongThem) throw new Refusal(`Cannot run ${labelOf(todo)}: it ${hold.why}.`);
  }
  const label = todos.length === 1 ? labelOf(first) : `todos ${todos.map(({ n }) => n).join(', ')}`;
  const title = todos.length === 1 ? first.title : `${first.title}, and ${todos.length - 1} more`;
  return { label, title, plan: null, todos };
}
