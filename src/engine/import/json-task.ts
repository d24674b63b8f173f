import { lineAt } from '../record/limits';
import { isEmpty, isObject, type Value } from '../record/resource';
import { parseTime } from '../record/times';
import { messageOf, Refusal } from '../system/errors';
import { oneLine } from '../system/text';
import type { OneFile } from './one-file';
import type { ImportItem } from './source';

export type Json = Readonly<Record<string, Value>>;

/** A longer value goes into the body, as a header is small. */
const MAX_KEPT_LENGTH = 500;

export function parsed({ name, text }: OneFile, advice = ''): Value {
  try {
    return JSON.parse(text) as Value;
  } catch (error) {
    const at = /position (\d+)/.exec(messageOf(error))?.[1];
    throw new Refusal(
      `${name}${at ? `, line ${lineAt(text, Number(at))},` : ''} is not JSON: ${oneLine(messageOf(error), 200)}.${advice}`,
    );
  }
}

/** Another tool's task, as JSON. What is not taken from it is kept under the tool's name. */
export class JsonTask {
  private readonly left: Map<string, Value>;

  constructor(
    private readonly from: OneFile,
    private readonly tool: string,
    /** Where the report says that it is. */
    readonly file: string,
    json: Json,
  ) {
    this.left = new Map(Object.entries(json).filter(([, value]) => !isEmpty(value)));
  }

  /** A text or a number, which stays to be kept. */
  peek(key: string): string | undefined {
    const value = this.left.get(key);
    return typeof value === 'string' || typeof value === 'number' ? String(value) : undefined;
  }

  /** The first of these that it has. */
  text(...keys: string[]): string | undefined {
    const key = keys.find((each) => this.peek(each) !== undefined) ?? '';
    const text = this.peek(key);
    this.left.delete(key);
    return text;
  }

  /** Its status, which stays to be kept. Whether an unknown one means done is not guessed. */
  status(known: readonly string[]): string {
    const typed = this.peek('status') ?? '';
    const status = typed.trim().toLowerCase();
    if (status && !known.includes(status))
      this.warn(`Its status "${typed}" is unknown, so it arrives open.`);
    return status;
  }

  list(key: string): Value[] {
    const value = this.left.get(key) ?? [];
    if (!Array.isArray(value) && typeof value === 'object') return [];
    this.left.delete(key);
    return [value].flat();
  }

  time(...keys: string[]): string | null {
    const key = keys.find((each) => this.peek(each) !== undefined) ?? '';
    try {
      const time = key ? parseTime(this.peek(key) ?? '') : null;
      this.left.delete(key);
      // Go writes a time that is not set as the year 1.
      return time?.startsWith('0001') ? null : time;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.warn(`${key}: ${error.message}. It is kept as text.`);
      return null;
    }
  }

  warn(why: string): void {
    this.from.source.warn(this.file, why);
  }

  /** Call it last. `parts` are the body's texts, each under its heading if it has one. */
  todo(
    own: Pick<ImportItem, 'origin' | 'n' | 'title' | 'set'>,
    parts: readonly (readonly [heading: string, text?: string])[],
  ): ImportItem {
    const isShort = ([, value]: [string, Value]): boolean =>
      JSON.stringify(value).length <= MAX_KEPT_LENGTH;
    const kept = [...this.left]
      .filter(isShort)
      .map(([key, value]) => [`${this.tool}_${key.replace(/\W/g, '_')}`, value] as const);
    const long = [...this.left]
      .filter((each) => !isShort(each))
      .map(
        ([key, value]) =>
          [key, typeof value === 'string' ? value : `    ${JSON.stringify(value)}`] as const,
      );
    const body = [...parts, ...long]
      .flatMap(([heading, text]) =>
        text?.trim() ? `${heading && `## ${heading}\n\n`}${text}` : [],
      )
      .join('\n\n');
    return {
      ...own,
      body,
      file: this.file,
      env: this.from.env,
      type: 'todo',
      set: { ...Object.fromEntries(kept), ...own.set },
      links: { after: [], refs: [] },
    };
  }
}

/** Comments stay in the body: one of Vis's own would ask an agent for an answer. */
export function commentsText(comments: readonly Value[]): string {
  const texts = comments.map((comment) => {
    if (!isObject(comment)) return JSON.stringify(comment);
    const { author, text, body, createdAt, created_at: at = createdAt } = comment;
    const said = text ?? body ?? comment;
    const by = [isObject(author) ? author.login : author, at]
      .filter((each) => typeof each === 'string')
      .join(', ');
    return `${by && `**${by}**\n\n`}${typeof said === 'string' ? said : JSON.stringify(said)}`;
  });
  return texts.join('\n\n');
}
