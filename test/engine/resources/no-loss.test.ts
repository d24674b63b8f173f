import { expect, test } from 'vitest';
import { callTool } from '../../../src/engine/cli/mcp/tools';
import { moveTodos } from '../../../src/engine/overview/moves';
import { states } from '../../../src/engine/overview/states';
import type { Lane } from '../../../src/engine/overview/stages';
import { actionsOf } from '../../../src/engine/resources/types/manifest';
import { Refusal } from '../../../src/engine/system/errors';
import { outlineText } from '../../../src/engine/workflow/outline/of-plan';
import { seeded } from '../../support/random';
import { scratchRecord, typed } from '../../support/record';

const SEED = Number(process.env.VIS_SEED ?? 1);
const STEPS = 200;
const TYPES = ['todo', 'todo', 'todo', 'plan', 'question', 'doc', 'comment', 'message'];
const LANES: Lane[] = ['ready', 'held', 'doing', 'needs-you', 'done'];

type Part = 'title' | 'body' | 'outcome' | 'blocked';

interface Step {
  name: string;
  type: string;
  n?: number;
  /** The parts of that one resource which the step is for. */
  mayChange: Part[];
  /** Whether it was done. */
  run(): Promise<boolean>;
}

/** What each action is meant to replace or remove, given these arguments. */
function meantBy(type: string, action: string, text: boolean, brief: boolean): Part[] {
  const isOneText = type === 'message' || type === 'comment';
  const parts: Record<string, (Part | false)[]> = {
    update: [text && 'title', (brief || (text && isOneText)) && 'body'],
    complete: [(text || brief) && 'outcome'],
    reopen: ['outcome'],
    block: ['blocked'],
    unblock: ['blocked'],
    'force-delete': ['title', 'body', 'outcome', 'blocked'],
  };
  return (parts[action] ?? []).filter((part) => part !== false);
}

async function world(seed: number) {
  const record = scratchRecord();
  const workspace = record.open();
  const environment = workspace.environment();
  const user = workspace.controller({ actor: 'user', seat: null });
  const agent = user.as({ actor: 'agent', seat: 'a' });
  const random = seeded(seed);
  const pick = <T>(from: readonly T[]): T => from[Math.floor(random() * from.length)];
  /** Each text is unique, so it can be looked for in the files. */
  let [count, given] = [0, [] as string[]];
  const words = () => (given.push(`w${++count}w`), given.at(-1)!);

  const add = (type: string, set = {}) => ({
    type,
    action: 'create',
    text: words(),
    brief: words(),
    set,
  });
  await user.runAll([
    ...['plan', 'doc', 'message', 'todo'].map((type) => add(type)),
    ...[{ after: 1 }, { plan: 1 }, { plan: 1, phase: 2 }].map((set) => add('todo', set)),
    add('question', { todo: 1 }),
    add('comment', { parent: 'doc/1' }),
    { type: 'todo', action: 'done', n: 2, text: words() },
    { type: 'todo', action: 'block', n: 3, text: words() },
  ]);

  function request() {
    const open = environment.open('todo').filter(({ ref }) => environment.read(ref).body !== '');
    // Closing with a brief is what models do most, and too rare among all actions by chance.
    if (open.length > 0 && random() < 0.08) {
      const [n, text, brief] = [pick(open).n!, words(), words()];
      return {
        type: 'todo',
        word: 'done',
        n,
        text,
        brief,
        set: undefined,
        mayChange: ['outcome'] as Part[],
      };
    }
    const type = pick(TYPES);
    const action = pick(
      actionsOf(environment.type(type)).filter(
        ({ name }) => name !== 'force-delete' || random() < 0.1,
      ),
    );
    const n = action.targeted || random() < 0.1 ? (pick(environment.all(type))?.n ?? 9) : undefined;
    const text = random() < (action.text ? 0.8 : 0.15) ? words() : undefined;
    const brief = random() < 0.3 ? words() : undefined;
    const set =
      random() < 0.2
        ? pick([
            ['after', '1'],
            ['plan', '1'],
            ['priority', 'high'],
            ['nosuch', 'x'],
          ])
        : undefined;
    const mayChange = meantBy(type, action.name, !!text, !!brief);
    return { type, word: action.word, n, text, brief, set, mayChange };
  }

  function command(): Step {
    const { type, word, n, text, brief, set, mayChange } = request();
    const piped = text !== undefined && n !== undefined && random() < 0.2;
    const argv = [
      type,
      word,
      n?.toString(),
      piped ? '-' : text,
      brief && `--brief=${brief}`,
      set && `--set=${set.join('=')}`,
    ].filter((each) => each !== undefined);
    // Without its number, or with one too many, a word would stand in another's place.
    const isShifted =
      n !== undefined &&
      !actionsOf(environment.type(type)).find((each) => each.word === word)!.targeted;
    const controller = random() < 0.7 ? user : agent;
    const run = () => typed(controller, argv, `${text}\r\n`).then(() => true);
    return { name: `vis ${argv.join(' ')}`, type, n, mayChange: isShifted ? [] : mayChange, run };
  }

  function call(): Step {
    const { type, word, n, text, brief, set, mayChange } = request();
    const filler = pick([undefined, null, '', 'null']);
    const fields = set && Object.fromEntries([set]);
    const args = {
      type,
      action: word,
      n: n ?? filler,
      text: text ?? filler,
      [brief ? pick(['brief', 'description', 'notes']) : 'brief']: brief ?? filler,
      ...pick([{ set: fields ?? filler }, { set: JSON.stringify(fields ?? {}) }, { ...fields }]),
    };
    const sent = JSON.parse(JSON.stringify(args));
    const run = async () => !(await callTool(() => agent, 'act', sent)).isError;
    return { name: `act ${JSON.stringify(sent)}`, type, n, mayChange, run };
  }

  /** Writes a plan back with a to-do added, one left out, or a line that is bad. */
  function rewrite(): Step {
    const plan = pick(environment.all('plan'));
    const blocks = plan ? outlineText(environment, plan).split(/^(?=\S)/m) : ['# New\n'];
    const at = 1 + Math.floor(random() * blocks.length);
    const leavesOut = blocks[at]?.startsWith('- [') && random() < 0.5;
    const added = `- [ ] ${words()}${random() < 0.2 ? ' {after #nosuch}' : ''}\n  ${words()}\n`;
    const text = blocks.toSpliced(at, leavesOut ? 1 : 0, added).join('');
    const argv = ['plan', 'write', ...(plan ? [String(plan.n)] : [])];
    const controller = pick([user, agent]);
    const run = () => typed(controller, argv, text).then(() => true);
    return { name: `vis ${argv.join(' ')}\n${text}`, type: 'plan', mayChange: [], run };
  }

  function move(): Step {
    const todo = pick(environment.all('todo'));
    const shown = states(
      environment,
      () => () => null,
      () => [],
    )(todo).lane;
    // Now and then the page is behind.
    const [from, lane] = [random() < 0.8 ? shown : pick(['ready', 'doing'] as const), pick(LANES)];
    const why = lane === 'held' ? words() : '';
    const mayChange: Part[] =
      from === 'done'
        ? ['outcome', 'blocked']
        : ['held', 'needs-you'].includes(from)
          ? ['blocked']
          : [];
    const run = () => moveTodos(user, [{ ref: todo.ref, from, lane }], why).then(() => true);
    return {
      name: `move ${todo.n} from ${from} to ${lane}`,
      type: 'todo',
      n: todo.n!,
      mayChange,
      run,
    };
  }

  return {
    ...record,
    /** The next step, and the texts that it brings. */
    step: () => (
      (given = []),
      { ...pick([command, call, call, command, command, call, move, rewrite])(), given }
    ),
    partsOf({ type, n }: Step) {
      const resource = environment.resolve(`${type}/${n}`) && environment.read(`${type}/${n}`);
      return { ...resource, blocked: resource?.data.blocked } as Record<Part, unknown>;
    },
  };
}

test.each([SEED, SEED + 1])(
  'over commands, outlines, MCP calls and board moves, a refusal changes no file and no text is lost (%i)',
  async (seed) => {
    const { step: next, files, partsOf, environment } = await world(seed);
    const textsIn = (text: string) => new Set(text.match(/w\d+w/g));
    // `above` only repeats a line of the plan.
    const authored = (all: Record<string, string>) =>
      textsIn(
        Object.entries(all)
          .flatMap(([path, text]) => (path.endsWith('.md') ? text.replace(/^above: .*/m, '') : []))
          .join(),
      );
    let [before, done] = [files(), 0];
    for (let at = 0; at < STEPS; at++) {
      const step = next();
      const parts = partsOf(step);
      const isDone = await step.run().catch((error) => {
        if (!(error instanceof Refusal)) throw error;
        return false;
      });
      const after = files();
      if (isDone) {
        done++;
        const free = textsIn(step.mayChange.map((part) => parts[part]).join());
        const [was, is] = [authored(before), authored(after)];
        const lost = [...was, ...step.given].filter((text) => !is.has(text) && !free.has(text));
        expect(lost, step.name).toEqual([]);
      } else {
        expect(after, step.name).toEqual(before);
      }
      before = after;
    }
    expect(environment().problems()).toEqual([]);
    expect(Math.min(done, STEPS - done)).toBeGreaterThan(STEPS / 5);
  },
);
