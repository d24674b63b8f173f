import type { Environment } from '../../resources/environment';
import { wordsOf } from '../../resources/threads';
import { oneLine } from '../../system/text';
import type { BriefingPart, Feature } from '../feature';

/** Rules and pins are in every briefing, which is how they outlive compaction. */
export const standing: Feature = {
  name: 'standing',
  briefs: ({ controller: { environment } }) => standingParts(environment),
};

export function standingParts(environment: Environment): BriefingPart[] {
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
