import type { Feature } from './feature';
import { openWorkFlag, syncOpenWorkFlag } from '../workflow/open-work';

const REFUSAL =
  'Vis refused this write, because you have no work open. Run `vis work start "what you are doing"` ' +
  '(or, for a to-do, start the one that `vis todo next` names), then try again.';

/** No write without open work. The hook keeps the gate, by the terms that are set here. */
export const gate: Feature = {
  name: 'gate',
  gates({ id, reviews, controller: { environment, caller } }) {
    // The flag is only a cache, and `runtime/` may have been deleted.
    syncOpenWorkFlag(environment, id);
    return {
      // A reviewer's edits are thrown away.
      mode: environment.isOn('work') && !reviews ? environment.settings.gate : 'off',
      workspace: caller.cwd ?? environment.root,
      openWork: openWorkFlag(environment, id),
      refusal: REFUSAL,
    };
  },
  observes(seat, { what }) {
    if (what !== 'gate-yielded') return;
    seat.notify({
      kind: 'gate',
      text: 'was refused five writes in a row, so the gate has stepped aside for this turn',
    });
  },
};
