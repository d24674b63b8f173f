import { type RecordEvent, type Resource, type Summary, textField } from '../../record/resource';
import { wordsOf } from '../../resources/comments/threads';
import type { Environment } from '../../resources/environment';
import { oneLine } from '../../system/text';
import { mention } from '../../workflow/mention';
import { byPlace, phaseOf, todosOf } from '../../workflow/phases';
import { Readiness } from '../../workflow/readiness';

export const WHO = { user: 'The user', agent: 'Another agent', system: 'Vis' };

const READY_NAMED = 5;

/** As in "the user answered question 1". */
export function verbOf({ type, action }: Pick<RecordEvent, 'type' | 'action'>): string {
  if (action === 'completed') return type === 'question' ? 'answered' : 'closed';
  return { rewritten: 'rewrote', updated: 'changed', saved: 'edited' }[action] ?? action;
}

/** Tells the agent what happened to a resource other than a message, and what to do next. */
export function noticeOf(environment: Environment, event: RecordEvent, resource: Resource): string {
  const { comment } = event.data;
  const note = typeof comment === 'string' ? environment.resolve(comment) : undefined;
  const outcome = event.action === 'completed' && resource.outcome;
  return [
    headline(environment, event, resource),
    changesIn(environment, event, resource),
    outcome && `${resource.type === 'question' ? 'Answer' : 'Outcome'}: ${outcome}`,
    note && `Comment:\n${wordsOf(environment.read(note.ref))}`,
    nextStep(environment, event, resource),
  ]
    .filter(Boolean)
    .join('\n');
}

function headline(environment: Environment, event: RecordEvent, resource: Resource): string {
  const [label, title] = [
    `${resource.type} ${environment.handle(resource)}`,
    oneLine(resource.title, 200),
  ];
  const byItself: Record<string, string> = {
    advanced: `is now at phase ${phaseOf(resource)}`,
    paused: 'has reached a checkpoint',
    completed: 'is done',
    reopened: 'is open again, because it has a new to-do',
  };
  const moved = event.actor === 'system' && event.type === 'plan' && byItself[event.action];
  return moved
    ? `Plan ${environment.handle(resource)} ${moved}: ${title}`
    : `${WHO[event.actor]} ${verbOf(event)} ${label}: ${title}`;
}

function changesIn(
  environment: Environment,
  { action, data }: RecordEvent,
  resource: Resource,
): string | false {
  const show = `\`vis ${resource.type} show ${environment.handle(resource)}\``;
  if (typeof data.changes === 'string')
    return `What changed: ${oneLine(data.changes, 400)}. See ${show}.`;
  if (action === 'saved') return `Read it again before you rely on it: ${show}.`;
  if (action === 'blocked')
    return `Why: ${oneLine(textField(resource, 'blocked') ?? 'no longer', 300)}`;
  const fields = environment.type(resource.type).fields;
  const values = {
    ...resource.data,
    abstract: resource.abstract,
    outcome: resource.outcome,
    refs: [...resource.refs],
  };
  const changes = (Array.isArray(data.changed) ? data.changed.map(String) : []).map((name) => {
    if (name === 'title') return 'its title';
    if (name === 'body') return `its text (${show})`;
    const items = [(values as Summary['data'])[name] ?? []].flat().map(String);
    const named = items.map((each) => {
      const target = fields[name]?.of && environment.resolve(each, fields[name].of);
      return target ? `${target.type} ${environment.handle(target)}` : each;
    });
    return `${name} is now ${oneLine(named.join(', '), 200) || 'unset'}`;
  });
  return action === 'updated' && changes.length > 0 && `What changed: ${changes.join('; ')}.`;
}

function nextStep(
  environment: Environment,
  { type, action }: RecordEvent,
  resource: Resource,
): string {
  const n = environment.handle(resource);
  switch (`${type}.${action}`) {
    case 'plan.rejected':
      return `To revise it, give the whole outline to \`vis plan write ${n} --propose\`. \`vis plan show ${n} --outline\` prints it as it is.`;
    case 'plan.approved':
    case 'plan.continued':
    case 'plan.advanced':
      return whatIsReady(environment, resource);
    case 'plan.paused':
      return 'Start none of its to-dos until the user continues it.';
    case 'plan.abandoned':
      return 'Stop any work on its to-dos.';
    case 'question.completed': {
      const todo = environment.resolve(textField(resource, 'todo'), 'todo');
      if (!todo || todo.completed !== null)
        return 'Continue the work that was waiting for this answer.';
      const readiness = new Readiness(environment);
      const [hold, handle] = [readiness.hold(todo), environment.handle(todo)];
      if (!hold)
        return `Ready, to begin with \`vis todo start ${handle}\`: ${mention(environment, todo)}`;
      if (hold.kind !== 'claimed') return `Todo ${handle} still ${hold.why}.`;
      return `Go on with ${mention(environment, todo)}\nWhen it is finished: \`vis todo done ${handle} "what you did"\`.`;
    }
    default:
      return '';
  }
}

function whatIsReady(environment: Environment, plan: Resource): string {
  const readiness = new Readiness(environment);
  const todos = todosOf(environment, plan).sort(byPlace);
  if (todos.length === 0)
    return `It has no to-dos. Work from its text, or add them with \`vis plan write ${environment.handle(plan)}\`.`;
  const unheld = todos.filter((todo) => readiness.hold(todo) === null);
  if (unheld.some((todo) => readiness.runs.on(todo)))
    return 'A run is doing its to-dos. Do not start them yourself.';
  const [first] = unheld;
  if (!first) return 'None of its to-dos is ready to start.';
  const more = unheld.length > READY_NAMED ? [`- and ${unheld.length - READY_NAMED} more`] : [];
  const lines = unheld.slice(0, READY_NAMED).map((todo) => `- ${mention(environment, todo)}`);
  return [
    `Ready, to begin with \`vis todo start ${environment.handle(first)}\`:`,
    ...lines,
    ...more,
  ].join('\n');
}
