import {
  labelOf,
  type Problem,
  type RecordEvent,
  type Summary,
  textField,
  type Value,
} from '../../record/resource';
import type { Action } from '../../resources/types/manifest';
import type { Shown } from '../../resources/present';
import { oneLine } from '../../system/text';

const PROBLEMS_SHOWN = 20;
/** They only lay an outline out. */
const OUTLINE_FIELDS = ['plan.phases', 'todo.order', 'todo.above'];

export function resourceLine(resource: Summary): string {
  return `${labelOf(resource)}  ${oneLine(resource.title, 120)}  ${tagsOf(resource)}`.trimEnd();
}

/** As in `[closed, high]`. */
export function tagsOf(resource: Summary): string {
  const { deleted, completed, data } = resource;
  const status = textField(resource, 'status');
  const tags = [
    deleted && 'deleted',
    status,
    completed && status !== 'done' && status !== 'abandoned' && 'closed',
    data.blocked && 'blocked',
    data.priority !== 'normal' && data.priority,
  ];
  const shown = tags.filter((tag) => typeof tag === 'string').join(', ');
  return shown && `[${shown}]`;
}

export function resourcePage(resource: Shown): string {
  const { abstract, refs, data, outcome, approval, path, brief, sections, comments, reactions } =
    resource;
  // A list, as a type's own field may have any of these names.
  const facts: [string, Value][] = [
    ['abstract', abstract],
    ...Object.entries(resource.type === 'comment' ? placeNow(resource) : data).filter(
      ([name]) => !OUTLINE_FIELDS.includes(`${resource.type}.${name}`),
    ),
    ['refs', [...refs]],
    ['outcome', outcome],
    ['approval', approval === 'changed' ? 'changed since approval' : null],
    ['reactions', reactions.map(({ title }) => title)],
    ['path', path],
  ];
  const header = facts.flatMap(([name, value]) => {
    const text = valueText(value);
    return text === '' ? [] : `${name}: ${text}`;
  });
  return [
    [
      `${labelOf(resource)}: ${resource.title}${resource.completed ? '  [closed]' : ''}${resource.deleted ? '  [deleted]' : ''}`,
      ...header,
    ].join('\n'),
    brief,
    ...sections.map(({ title, body }) => `## ${title}\n${body}`),
    ...comments.map((comment) => resourcePage(comment).replace(/^/gm, '  | ')),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function placeNow({ data, lines_now }: Shown): Record<string, Value> {
  return { ...data, context: null, lines: lines_now ?? data.lines ?? null };
}

export function usageOf({ word, targeted, text }: Action): string {
  const words = text && (text.required ? `"${text.means}"` : `["${text.means}"]`);
  return [word, targeted && 'N', words].filter(Boolean).join(' ');
}

export function eventLine({ id, at, actor, seat, action, data, ...subject }: RecordEvent): string {
  return `${id}  ${at}  ${seat ?? actor}  ${labelOf(subject)} ${action}  ${valueText(data.title ?? null)}`;
}

export function problemLine({ path, line, cause }: Problem): string {
  return `${path}:${line}: ${cause}`;
}

export function problemLines(problems: readonly Problem[]): string[] {
  const more = problems.length > PROBLEMS_SHOWN;
  const count = more ? [`${problems.length} problems in all. See: vis doctor`] : [];
  return [...problems.slice(0, PROBLEMS_SHOWN).map(problemLine), ...count];
}

function valueText(value: Value): string {
  if (Array.isArray(value)) return value.map(valueText).join(', ');
  return typeof value === 'object' && value !== null ? JSON.stringify(value) : String(value ?? '');
}
