import { reticked } from '../../workflow/criteria';
import type { Attempt } from '../model/attempt';

/** A to-do's body with the ticks of this attempt. Those of a rival reach the file only when it lands. */
export function withTicksOf(attempt: Attempt | undefined, body: string): string {
  return attempt?.rival ? reticked(body, attempt.ticked) : body;
}
