// Accepts the common deviations from a tool's schema, and refuses any other argument by name.
import { isEmpty, isObject, type Value } from '../../record/resource';
import { BRIEF_NAMES, fieldNamed, joinedFields, jsonIn } from '../../resources/types/field-values';
import type { Request } from '../../resources/request';
import type { ResourceType } from '../../resources/types/type';
import { actionNamed } from '../../resources/validate';
import { UsageError } from '../../system/errors';
import { unknownName } from '../../system/nearest';
import type { OutlineRequest } from '../../workflow/outline/write';

const ALIASES: Readonly<Record<string, readonly string[]>> = {
  n: ['id', 'number'],
  brief: BRIEF_NAMES,
  set: ['fields'],
  words: ['query'],
};

/** What stands in an argument that its sender has no use for. Some clients spell `null` as text. */
function isPlaceholder(value: Value): boolean {
  return isEmpty(value) || value === 'null';
}

/** One call's arguments. Each is taken once, and `end` refuses any that is left. */
export class Arguments {
  private readonly remaining: Map<string, Value>;
  private readonly known: string[] = [];

  constructor(readonly given: Readonly<Record<string, Value>>) {
    this.remaining = new Map(Object.entries(given).filter(([, value]) => !isPlaceholder(value)));
  }

  take(name: string): Value | undefined {
    this.known.push(name);
    // A second name for the same thing is left, and so is refused.
    const as = [name, ...(ALIASES[name] ?? [])].find((each) => this.remaining.has(each)) ?? name;
    const value = this.remaining.get(as);
    this.remaining.delete(as);
    return value;
  }

  /** Takes those whose names pass. */
  takeAll(passes: (name: string) => boolean): [string, Value][] {
    const taken = [...this.remaining].filter(([name]) => passes(name));
    for (const [name] of taken) this.remaining.delete(name);
    return taken;
  }

  text(name: string): string | undefined {
    const value = this.take(name);
    if (typeof value === 'object') throw new UsageError(`"${name}" takes one text or number.`);
    return value?.toString();
  }

  list(name: string): string[] {
    return [this.take(name) ?? []].flat().map(String);
  }

  flag(name: string): boolean {
    const value = this.text(name) ?? 'false';
    if (!/^(true|false)$/i.test(value)) throw new UsageError(`"${name}" takes true or false.`);
    return /true/i.test(value);
  }

  required(name: string): string {
    const value = this.text(name);
    if (value === undefined) throw new UsageError(`The argument "${name}" is missing.`);
    return value;
  }

  end(): void {
    const [name] = this.remaining.keys();
    if (name !== undefined) throw new UsageError(unknownName('argument', name, this.known));
  }
}

/** The rest of a call of `act`. A field may stand beside `set` as well as in it. */
export function requestOf(type: ResourceType, args: Arguments): Request {
  const action = actionNamed(type, args.required('action'));
  const topLevel = args.takeAll(
    (name) => fieldNamed(type, name) !== undefined || ['tick', 'message'].includes(name),
  );
  const [n, text, brief] = ['n', 'text', 'brief'].map((name) => args.text(name));
  const fields = [...Object.entries(objectOf(args.take('set'))), ...topLevel];
  if (args.flag('propose')) throw new UsageError('Only plan write takes "propose".');
  args.end();
  // "" unsets a field or empties the brief, but only where that can be what the call is for.
  const isUpdate = action.name === 'update';
  const toSet = fields.filter(([, value]) => value !== null && (isUpdate || !isPlaceholder(value)));
  // The four arguments are `type`, `action`, `n` and `brief`.
  const clearsBrief = isUpdate && args.given.brief === '' && Object.keys(args.given).length === 4;
  const { title, ...others } = joinedFields(type, toSet);
  const isText = action.name === 'create' && text === undefined && typeof title === 'string';
  return {
    type: type.name,
    action: action.name,
    n: n === '0' && !action.targeted ? undefined : n,
    text: isText ? title || undefined : text,
    brief: clearsBrief ? '' : brief,
    set: title && !isText ? { ...others, title } : others,
  };
}

/** The rest of a call of `act` that writes a plan. */
export function outlineRequestOf(args: Arguments): OutlineRequest {
  args.take('action');
  const n = args.text('n');
  const text = args.text('brief') ?? args.text('outline') ?? args.text('text');
  if (text === undefined) throw new UsageError('The outline is missing. Give it as "brief".');
  return { n: n === '0' ? undefined : n, text, propose: args.flag('propose') };
}

function objectOf(set: Value = {}): Record<string, Value> {
  const value = typeof set === 'string' ? jsonIn(set, '{') : set;
  if (isObject(value)) return value;
  throw new UsageError('"set" takes an object, such as {"priority": "high"}.');
}
