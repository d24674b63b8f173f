import type { Environment } from '../resources/environment';
import { wordsOf } from '../resources/comments/threads';
import { oneLine } from '../system/text';

/** A heading and its lines in the briefing. `more` is the command that shows what does not fit. */
export interface BriefingPart {
  readonly heading: string;
  readonly lines: readonly string[];
  readonly more: string;
}

export function rulesAndPins(environment: Environment): BriefingPart[] {
  return [
    part(environment, 'rule', 'Rules, to be followed'),
    part(environment, 'pin', 'Pins, to be remembered'),
  ];
}

function part(environment: Environment, type: string, heading: string): BriefingPart {
  const lines = environment
    .open(type)
    .slice(0, 200)
    .map(
      (each) =>
        `${type} ${environment.handle(each)}: ${oneLine(wordsOf(environment.read(each.ref)), 600)}`,
    );
  return { heading, lines, more: `vis ${type} list` };
}
