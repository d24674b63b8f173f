import type { Summary } from '../../record/resource';
import type { Environment } from '../../resources/environment';
import { oneLine } from '../../system/text';
import { untickedIn } from '../../workflow/criteria';
import { withLanding } from './runs';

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
