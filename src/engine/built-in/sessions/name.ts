import { Refusal } from '../../system/errors';
import { oneLine } from '../../system/text';

const LONGEST = 200;

/** A session's title or a project's name, as one line. */
export function cleanName(text: string): string {
  const name = oneLine(text, LONGEST);
  if (name === '') throw new Refusal('The name cannot be empty.');
  return name;
}
