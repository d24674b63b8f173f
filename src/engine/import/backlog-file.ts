import { entriesOf } from '../record/markdown/decode';
import { splitFile } from '../record/markdown/front-matter';
import type { HeaderEntry } from '../record/markdown/plain-header';
import type { Value } from '../record/resource';
import { parseTime } from '../record/times';
import { Refusal } from '../system/errors';

/** One of Backlog.md's files. A key that is taken leaves `rest`, which is kept as it is. */
export class BacklogFile {
  readonly body: string;
  private readonly entries: Map<string, HeaderEntry>;

  constructor(text: string) {
    const pieces = splitFile(text);
    const header = pieces.header && withQuotedNames(pieces.header);
    const entries = entriesOf({ ...pieces, header }).filter(({ value }) => value !== null);
    this.entries = new Map(entries.map((entry) => [entry.key, entry]));
    this.body = pieces.body;
  }

  /** The value as typed, so that the subtask `2.10` is not `2.1`. */
  list(key: string): string[] {
    return [this.entries.get(key)?.typed ?? []].flat().filter((text) => text.trim() !== '');
  }

  text(key: string): string | undefined {
    return this.list(key).join(', ') || undefined;
  }

  take(key: string): string[] {
    const list = this.list(key);
    this.entries.delete(key);
    return list;
  }

  /** A date that cannot be read is not taken. */
  takeTime(key: string, unreadable: (why: string) => void): string | null {
    const text = this.text(key);
    try {
      // Early versions wrote day, month and a year of two digits.
      const time = text && parseTime(text.replace(/^(\d\d)[-/.](\d\d)[-/.](\d\d)$/, '20$3-$2-$1'));
      this.take(key);
      return time ?? null;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      unreadable(`${key}: ${error.message}. It is kept as text.`);
      return null;
    }
  }

  /** The keys not taken. Those that mean something else to Vis get a prefix. */
  rest(reserved: readonly string[]): Record<string, Value> {
    const name = (key: string): string =>
      reserved.includes(key.toLowerCase()) ? `backlog_${key}` : key;
    return Object.fromEntries([...this.entries].map(([key, { value }]) => [name(key), value]));
  }
}

/** Early versions wrote `assignee: @ada` and `[@ada]` bare, which is no YAML. */
function withQuotedNames(header: string): string {
  return header.replace(/^(?:assignee|reporter):.*(?:\r?\n\s*- .*)*/gm, (lines) =>
    lines.replace(/(?<=(?:[:[,]|\s-)\s*)@[^,\]\r\n]*/g, (name) => JSON.stringify(name.trim())),
  );
}
