import { isUtf8 } from 'node:buffer';
import { MAX_FILE_BYTES } from '../record/limits';
import type { Action } from '../resources/types/manifest';
import type { ResourceType } from '../resources/types/type';
import { Refusal, UsageError } from '../system/errors';
import { readAtMost } from '../system/streams';

/** Reads the one text of a command that is given as `-`: the only way past a shell that cuts lines. */
export class TextArguments {
  private isRead = false;

  constructor(private readonly input: () => AsyncIterable<Buffer>) {}

  /** Without the line end that a pipe adds. */
  async text(given: string): Promise<string> {
    if (given !== '-') return given;
    return (await this.brief(given)).replaceAll('\r\n', '\n').replace(/\n+$/, '');
  }

  async brief(given: string, mayBeEmpty = false): Promise<string> {
    if (given !== '-') return given;
    if (this.isRead) throw new UsageError('Only one text can be "-": there is one standard input.');
    this.isRead = true;
    const text = await readAll(this.input());
    if (text.trim() !== '' || mayBeEmpty) return text;
    throw new Refusal('Nothing was written: "-" reads standard input, which was empty.');
  }
}

export async function readAll(input: AsyncIterable<Buffer>): Promise<string> {
  const bytes = await readAtMost(input, MAX_FILE_BYTES);
  if (!bytes) throw new Refusal('Nothing was written: the text is over 5 MB.');
  if (!isUtf8(bytes)) throw new Refusal('Nothing was written: the text is not UTF-8.');
  return new TextDecoder().decode(bytes);
}

/** For an option that may be given several times. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** In `done 1 2`, the 2 is another to-do. Only an answer, a remark or a link is often a number. */
export function refuseSecondNumber(
  type: ResourceType,
  { name, word, text: takes }: Action,
  [n, text = '', ...more]: readonly string[],
): void {
  if (![text, ...more].every((each) => /^#?\d+(,#?\d+)*$/.test(each))) return;
  const isSaid =
    name === 'complete'
      ? takes?.required
      : name !== 'update' && (type.words[name]?.completes ?? !(name in type.words));
  if (takes && isSaid && more.length === 0) return;
  const command = `vis ${type.name} ${word}`;
  const asText = takes ? ` If ${text} is the ${takes.means}: ${command} ${n} -- ${text}` : '';
  throw new UsageError(
    `"${word}" takes several with commas: ${command} ${[n, text, ...more].join()}.${asText}`,
  );
}
