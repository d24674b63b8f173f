import {
  byNumber,
  isOpen,
  labelOf,
  listField,
  type Summary,
  textField,
} from '../../record/resource';
import type { Controller } from '../../resources/controller';
import type { Environment } from '../../resources/environment';
import { fieldValue } from '../../resources/types/field-values';
import { listing } from '../../resources/present';
import { UsageError } from '../../system/errors';
import { unknownName } from '../../system/nearest';
import { folded, oneLine } from '../../system/text';
import { byPlace, planOf } from '../../workflow/phases';
import { rankOf, Readiness } from '../../workflow/readiness';
import type { CommandOutput } from './command-output';
import { aligned, type Colour, type TextColumn, fitted } from './columns';
import { tagsOf } from './format';
import { withLanding } from './runs';
import { untickedNote } from './todo-facts';

export const WHICH = {
  open: isOpen,
  all: ({ deleted }: Summary): boolean => deleted === null,
  deleted: ({ deleted }: Summary): boolean => deleted !== null,
};

export const SORTS: Readonly<Record<string, (a: Summary, b: Summary) => number>> = {
  number: byNumber,
  priority: (a, b) => rankOf(b) - rankOf(a),
  phase: byPlace,
  title: (a, b) => a.title.localeCompare(b.title),
  updated: (a, b) => Date.parse(b.updated ?? '') - Date.parse(a.updated ?? '') || 0,
};

/** By state or priority. */
const COLOURS: Readonly<Record<string, Colour>> = {
  ready: 'green',
  doing: 'cyan',
  queued: 'yellow',
  held: 'yellow',
  blocked: 'red',
  done: 'dim',
  deleted: 'dim',
  low: 'dim',
  high: 'yellow',
  critical: 'red',
};

/** Which to list, and in what order. A to-do must have every label, and any of the priorities. */
export interface ListFilter {
  readonly which?: keyof typeof WHICH;
  readonly plan?: string;
  readonly label?: readonly string[];
  readonly priority?: readonly string[];
  readonly ready?: boolean;
  readonly sort?: string;
}

/** `note` gives a to-do's last column where nothing holds it. */
export function listOf(
  environment: Environment,
  resources: readonly Summary[],
  note: (todo: Summary) => string = () => '',
): CommandOutput {
  const columns = (): TextColumn[] => columnsOf(environment, resources, note);
  return {
    *value() {
      const present = withLanding(environment);
      for (const each of listing(environment, resources)) yield present(each);
    },
    text: () => aligned(columns()),
    forTerminal: ({ width, hasColours }) => aligned(fitted(columns(), width), hasColours),
  };
}

function columnsOf(
  environment: Environment,
  resources: readonly Summary[],
  note: (todo: Summary) => string,
): TextColumn[] {
  let readiness: Readiness | undefined;
  const states = resources.map((each) =>
    each.type === 'todo' ? (readiness ??= new Readiness(environment)).stateOf(each) : undefined,
  );
  const ofTodos = (text: (todo: Summary, row: number) => string): string[] =>
    resources.map((each, row) => (states[row] ? text(each, row) : ''));
  const priorities = ofTodos((todo) => textField(todo, 'priority') ?? 'normal');
  return [
    {
      texts: resources.map((each) =>
        each.n === null ? oneLine(labelOf(each), 80) : labelOf(each),
      ),
    },
    {
      texts: resources.map(({ type, title }) => oneLine(title, type === 'todo' ? 80 : 120)),
      shrinks: true,
    },
    {
      texts: resources.map((each, row) => states[row]?.state ?? oneLine(tagsOf(each), 120)),
      colour: (row) => COLOURS[states[row]?.state ?? ''],
    },
    { texts: priorities, colour: (row) => COLOURS[priorities[row] ?? ''] },
    {
      texts: ofTodos((todo) => oneLine(listField(todo, 'labels').join(', '), 60)),
      colour: () => 'cyan',
    },
    {
      texts: ofTodos((todo, row) => oneLine(states[row]?.why ?? note(todo), 120)),
      colour: () => 'dim',
      shrinks: true,
    },
  ];
}

export function collectionOf(
  controller: Controller,
  type: string,
  selection: ListFilter,
): CommandOutput {
  const { environment } = controller;
  const { which = 'open', sort } = selection;
  if (sort !== undefined && !Object.hasOwn(SORTS, sort))
    throw new UsageError(
      `${unknownName('sort', sort, Object.keys(SORTS))} Sort by ${Object.keys(SORTS).join(', ')}.`,
    );
  const collection = environment.collection(type);
  const tests = [WHICH[which], ...todoTests(controller, selection)];
  if (type !== 'todo' && tests.length > 1)
    throw new UsageError('Only to-dos are listed by plan, label, priority or ready.');
  const resources = collection.all().filter((each) => tests.every((passes) => passes(each)));
  if (sort !== undefined) resources.sort(SORTS[sort]);
  const list = listOf(environment, resources, (todo) => untickedNote(environment, todo));
  return { ...list, problems: collection.problems() };
}

function todoTests(
  { environment, caller }: Controller,
  selection: ListFilter,
): ((todo: Summary) => boolean)[] {
  const valueOf = (field: string, typed: string): unknown =>
    fieldValue(environment, environment.type('todo'), [field, typed], caller);
  const each = (given: readonly string[] = []): string[] =>
    given
      .flatMap((list) => list.split(','))
      .map((word) => word.trim())
      .filter(Boolean);
  const plan = selection.plan === undefined ? undefined : valueOf('plan', selection.plan);
  const priorities = each(selection.priority).map((typed) => valueOf('priority', typed));
  const labels = each(selection.label).map(folded);
  const readiness = selection.ready && new Readiness(environment);
  return [
    plan !== undefined && ((todo: Summary) => (planOf(environment, todo)?.ref ?? null) === plan),
    priorities.length > 0 && ((todo: Summary) => priorities.includes(todo.data.priority)),
    labels.length > 0 &&
      ((todo: Summary) =>
        labels.every((label) => listField(todo, 'labels').map(folded).includes(label))),
    readiness && ((todo: Summary) => readiness.stateOf(todo).state === 'ready'),
  ].filter((test) => typeof test === 'function');
}
