import type { Summary } from '../../record/resource';
import type { Environment } from '../../resources/environment';
import { oneLine } from '../../system/text';
import { untickedIn } from '../../workflow/criteria';
import type { Readiness } from '../../workflow/readiness';
import type { Colour } from './columns';
import { withLanding } from './runs';

/** What a to-do is now, and why it is not ready. */
export function todoState(
  readiness: Readiness,
  todo: Summary,
): { state: string; hold?: string; colour: Colour } {
  if (todo.deleted !== null) return { state: 'deleted', colour: 'dim' };
  if (todo.completed !== null) return { state: 'done', colour: 'dim' };
  const hold = readiness.hold(todo) ?? (readiness.runs.on(todo) && readiness.hold(todo, null));
  if (!hold) return { state: 'ready', colour: 'green' };
  const isBegun =
    hold.kind === 'claimed' || (hold.kind === 'run' && readiness.runs.on(todo)?.is !== 'queued');
  if (isBegun) return { state: 'doing', hold: hold.why, colour: 'cyan' };
  if (hold.kind === 'blocked') return { state: 'blocked', hold: hold.why, colour: 'red' };
  return { state: hold.kind === 'run' ? 'queued' : 'held', hold: hold.why, colour: 'yellow' };
}

/** A resource as `--json` shows it whole. */
export function withTodoFacts(environment: Environment, page: Summary): object {
  if (page.type !== 'todo') return page;
  return {
    ...withLanding(environment)(page),
    unticked: untickedOf(environment, page).map(({ text }) => text),
  };
}

export function untickedNote(environment: Environment, todo: Summary): string {
  const { length } = todo.completed === null ? [] : untickedOf(environment, todo);
  return length > 0 ? `${length} unticked` : '';
}

export function untickedLines(environment: Environment, todo: Summary): string[] {
  const left = untickedOf(environment, todo).map(({ n, text }) => `  ${n}. ${oneLine(text, 120)}`);
  const how = `vis todo update ${environment.handle(todo)} --tick all`;
  return left.length > 0
    ? [`Left unticked (if they are met: ${how}, or their numbers):`, ...left]
    : [];
}

function untickedOf(
  environment: Environment,
  { type, ref }: Summary,
): ReturnType<typeof untickedIn> {
  return type === 'todo' ? untickedIn(environment.readIfThere(ref)?.body ?? '') : [];
}
