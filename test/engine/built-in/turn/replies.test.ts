import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { BAD_CALL } from '../../../support/built-in';
import { TEST_KEY } from '../../../support/model-server';
import { writeFiles } from '../../../support/scratch';
import { APIS } from '../router/setup';
import { start } from '../setup';

describe('a turn', () => {
  test('streams its answer, and reports tokens, cost and a trace', async () => {
    const answer = 'A long enough answer to arrive in several pieces.';
    const { session, events } = await start({ script: [answer] });
    expect(await session()('Hello')).toMatchObject({
      status: 'complete',
      answer,
      iteration_count: 1,
      tokens: { input: 1000, output: 100, total: 1100 },
      cost: { total_cost: expect.closeTo(0.0045) },
      trace: [{ iteration: 1, response: answer, blocks: [] }],
    });
    const deltas = events.flatMap((event) => (event.type === 'text' ? event.delta : []));
    expect(deltas.length).toBeGreaterThan(1);
    expect(deltas.join('')).toBe(answer);
  });

  test('on an unpriced model has an unknown cost', async () => {
    const { session } = await start({ api: 'openai-compatible', script: ['Hi'] });
    expect((await session()('Hello')).cost).toBeNull();
  });

  test('on a model newer than the price table still has a limit, and says so once', async () => {
    const script = () => ({ ...BAD_CALL, usage: { input: 900_000 } });
    const { session, server, configure, events } = await start({ script });
    configure({ providers: [{ ...server.provider, models: ['claude-opus-5-9'] }] });
    expect(await session()('Go')).toMatchObject({
      failure: 'limit',
      iteration_count: 3,
      cost: null,
    });
    expect(events.filter(({ type }: { type: string }) => type === 'warning')).toMatchObject([
      { text: expect.stringMatching(/no price.*\$5 in.*1000000 tokens/) },
    ]);
  });

  test('that is stopped in mid-reply keeps the text, and counts it', async () => {
    const { session, runtime } = await start({
      script: [{ text: 'So far. '.repeat(30), hang: true }],
    });
    const stop = new AbortController();
    const send = session();
    const onEvent = ({ type }: { type: string }) => type === 'text' && stop.abort();
    expect(await send('Go', { signal: stop.signal }, { onEvent })).toMatchObject({
      status: 'cancelled',
      trace: [{ response: 'So far. So far. So far. ' }],
    });
    expect(runtime.store.usage.of(send.id)).toMatchObject({ requests: 1, input: 1000 });
  });

  test("sends the project's instructions, images, and each option", async () => {
    const files = { 'CLAUDE.md': '\uFEFFUse tabs.\r\nAlways.\r\n' };
    const { session, server, configure, root, home } = await start({ files, script: ['Seen'] });
    symlinkSync(join(home, 'config.yml'), join(root, 'AGENTS.md'));
    configure({
      providers: [{ ...server.provider, models: ['claude-haiku-4-5', 'claude-opus-4-6'] }],
    });
    const debug: string[] = [];
    await session()('Look', {
      images: [{ mediaType: 'image/png', data: 'aGVsbG8=' }],
      models: ['opus'],
      effort: 'max',
      system: 'Speak French.',
      extraBody: { top_k: 7 },
      debug: (line) => debug.push(line),
    });
    const [{ system, body }] = server.requests;
    expect(system).toContain('CLAUDE.md\n\nUse tabs.\nAlways.');
    expect(system).toContain('Speak French.');
    expect(system).not.toContain('base_url');
    expect(body).toMatchObject({
      model: 'claude-opus-4-6',
      top_k: 7,
      output_config: { effort: 'max' },
    });
    expect(body.messages[0].content[0].source.data).toBe('aGVsbG8=');
    expect(debug.join('\n')).toMatch(/iteration 1 reply .*Seen/);
  });

  test('names instructions that are not UTF-8', async () => {
    const { session, root } = await start();
    writeFiles(root, { 'AGENTS.md': Buffer.from('\uFEFFUse tabs.', 'utf16le') });
    expect((await session()('Hi')).error).toBe('AGENTS.md is not UTF-8 text. Save it as UTF-8.');
  });

  test('with a schema asks again until the answer meets it', async () => {
    const script = ['Three.', '{"count": "3"}', '{}', '```json\n{"count": 3}\n```'];
    const { session, server } = await start({
      script,
      config: { turn: { max_rejected_answers: 4 } },
    });
    const schema = {
      $schema: 'http://json-schema.org/draft-07/schema#',
      properties: { count: { type: 'integer' } },
      required: ['count'],
    };
    expect((await session()('Count', { schema })).value).toEqual({ count: 3 });
    expect(server.requests[1].last).toContain('not JSON');
    expect(server.requests[2].last).toContain('answer/count must be integer');
    expect(server.requests[3].last).toContain("required property 'count'");
    await expect(session()('Count', { schema: { type: 'Object' } })).rejects.toThrow(
      'cannot be used',
    );
  });

  test('keeps a key out of the database, the log and the prompt', async () => {
    const { session, server, runtime } = await start({ script: [`It is ${TEST_KEY}`] });
    const send = session();
    const debug: string[] = [];
    const result = await send(`Is ${TEST_KEY} my key?`, { debug: (line) => debug.push(line) });
    const { turns, sessions } = runtime.store;
    const kept = [result, debug, turns.of(send.id), sessions.list(), server.requests[0].body];
    expect(result.answer).toContain('It is');
    expect(JSON.stringify(kept)).not.toContain(TEST_KEY);
  });

  test.each([
    ['low', ['low', 'low', 'medium', 'medium', 'high']],
    ['off', [undefined, undefined, 'high', 'high', 'high']],
  ] as const)('reasons harder than %s after repeated failure', async (reasoning, expected) => {
    const { session, server } = await start({
      api: 'openai',
      script: [...Array(4).fill(BAD_CALL), 'Done'],
    });
    await session()('Try', { reasoning });
    const efforts = server.requests.map(({ body }) => body.reasoning?.effort);
    expect(efforts).toEqual(expected);
  });

  test.each([
    [{ max_iterations: 3 }, 3, 'turn.max_iterations'],
    [{ max_cost: 0.005 }, 2, 'turn.max_cost'],
  ])('asks whether to go on at the limit %j', async (turn, count, setting) => {
    const { session } = await start({ script: () => BAD_CALL, config: { turn } });
    const asked: object[] = [];
    const result = await session()(
      'Loop',
      {},
      { ask: async (question) => void asked.push(question) },
    );
    expect(result).toMatchObject({ status: 'needs_input', iteration_count: count });
    expect(asked).toMatchObject([{ text: expect.stringContaining(setting) }]);
  });

  test('names an extension that always refuses the answer, and ends', async () => {
    const { session, home } = await start({ script: () => 'Done' });
    writeFiles(home, {
      'extensions/strict.mjs': `export default { name: 'strict', validate: () => 'Never.' };`,
    });
    const result = await session()('Go');
    expect(result).toMatchObject({ status: 'error', iteration_count: 3 });
    expect(result.error).toMatch(/refused 3 times[^]*strict/);
  });

  test('is refused while another runs, or if it is empty', async () => {
    const { session } = await start({ script: ['One'] });
    const send = session();
    const first = send('First');
    await expect(send('Second')).rejects.toThrow('in the middle of a turn');
    expect((await first).answer).toBe('One');
    await expect(send(' \n')).rejects.toThrow('empty');
  });

  test('in the editor has a long request titled by the cheapest model', async () => {
    const { session, runtime } = await start({ script: ['Done', '"Safari login"'] });
    const send = session('editor');
    await send('Please find out why the login page fails on Safari, and then fix it');
    await expect.poll(() => runtime.store.sessions.find(send.id).title).toBe('Safari login');
  });
});

describe('faults', () => {
  test.each(APIS)(
    '%s: bad tool JSON, an empty reply, 429, 529 and a cut stream are ridden out',
    async (api) => {
      const limited = { status: 429, headers: { 'retry-after': '0' } };
      const cut = { text: 'Half of this answer never arrives at the other end.', cut: true };
      // Gemini's wire carries the arguments as an object, so they can be wrong but never torn.
      const bad = api === 'google' ? { toolInput: '{"source": 1}' } : BAD_CALL;
      const script = [bad, {}, limited, { status: 529 }, cut, 'Whole'];
      const { session, server } = await start({ api, script });
      expect(await session()('Go')).toMatchObject({ status: 'complete', answer: 'Whole' });
      expect(server.requests[1].results[0]).toMatch(/Call \\?"python\\?" with/);
      expect(server.requests.at(-1)!.texts.join()).not.toContain('Half of');
    },
  );

  test.each([
    [{ status: 529 }, 3, 'passing', 'No model could answer'],
    [{ status: 401 }, 1, 'lasting', 'Vis: Set Provider'],
    [{ status: 402 }, 1, 'limit', 'out of credit'],
    [{}, 3, 'lasting', '3 empty replies'],
    [{ overflow: true }, 1, 'lasting', 'Compacting the conversation did not make it fit'],
  ])(
    '%j for good ends the turn, and the next one is valid',
    async (step, count, failure, message) => {
      const { session } = await start({ script: [...Array(count).fill(step), 'Back'] });
      const send = session();
      expect(await send('Go')).toMatchObject({
        status: 'error',
        failure,
        error: expect.stringContaining(message),
      });
      expect((await send('Again')).answer).toBe('Back');
    },
  );

  test('an image that is refused is not sent again, and one that is seen is', async () => {
    const { session, server } = await start({ script: [{ status: 400 }, 'A cat', 'Black'] });
    const send = session();
    await send('This?', { images: [{ mediaType: 'image/gif', data: 'aGVsbG8=' }] });
    await send('And this?', { images: [{ mediaType: 'image/png', data: 'aGVsbG8=' }] });
    await send('Its colour?');
    expect(JSON.stringify(server.requests[2].body).match(/image\/\w+/g)).toEqual(['image/png']);
  });

  test('no provider says what to do, and one that is then set serves the next turn', async () => {
    const { session, configure } = await start({ script: ['Hello'] });
    configure({ providers: [] });
    const send = session();
    expect((await send('Hi')).error).toContain('Run "Vis: Set Provider"');
    configure();
    expect((await send('Hi')).answer).toBe('Hello');
  });

  test('a config that goes bad is named, and the last good one stays', async () => {
    const { session, configure, events } = await start({ script: ['One', 'Two'] });
    const send = session();
    await send('Hi');
    configure({ turn: { max_iteration: 5 } });
    expect((await send('Hi')).answer).toBe('Two');
    expect(events).toContainEqual({
      type: 'warning',
      text: expect.stringContaining('"max_iterations"'),
    });
  });

  test('Stop in the middle of a stream ends the turn at once', async () => {
    const { session, server } = await start({
      script: [{ text: 'x'.repeat(200), hang: true }, 'Next'],
    });
    const [send, stop] = [session(), new AbortController()];
    const onEvent = ({ type }) => type === 'text' && stop.abort();
    expect((await send('Go', { signal: stop.signal }, { onEvent })).status).toBe('cancelled');
    await send('Again');
    expect(server.requests[1].last).toContain('was stopped by the user');
  });
});

describe('the context', () => {
  const bulky = (word: string) => ({
    ...BAD_CALL,
    text: `${word} `.repeat(4000),
    usage: { input: 0 },
  });

  test('only grows between iterations, so that caches hit', async () => {
    const { session, server } = await start({ script: [BAD_CALL, BAD_CALL, BAD_CALL, 'Done'] });
    await session()('Go');
    const bodies = server.requests.map(({ body: { tools, system, messages } }) =>
      JSON.stringify([tools, system, messages], (key, value) =>
        key === 'cache_control' ? undefined : value,
      ),
    );
    for (const [at, body] of bodies.slice(1).entries())
      expect(body).toContain(bodies[at].slice(0, -2));
  });

  test('is folded oldest first when the provider finds it too long', async () => {
    const script = [bulky('one'), bulky('two'), bulky('six'), { overflow: true }, 'Fits'];
    const { session, server } = await start({ script });
    const heard = ['Also mind the docs.'];
    const result = await session()('Go', {}, { takeNewInput: () => heard.shift() ?? null });
    const sent = server.requests.at(-1)!.texts.join('\n');
    expect(result.answer).toBe('Fits');
    expect(sent).toMatch(/\[step 1, folded\].*\nAlso mind the docs\./);
    expect(sent).not.toContain('one one');
    expect(sent).toContain('six six');
  });

  test('is folded once when the provider refuses a large prompt in words that Vis does not know', async () => {
    const refusal = { status: 400, text: 'That is more than we take' };
    const steps = ['one', 'two', 'six'].map(bulky);
    const { session, server } = await start({
      script: [...steps, refusal, 'Fits', ...steps, refusal, refusal],
    });
    expect((await session()('Go')).answer).toBe('Fits');
    expect(server.requests.at(-1)!.texts.join()).toContain('[step 1, folded]');
    expect((await session()('Go')).error).toContain(refusal.text);
  });

  test('stays under a budget, with a hint to fold first', async () => {
    const { session, server } = await start({
      script: [...['one', 'two', 'six', 'ten'].map(bulky), 'Fits'],
    });
    await session()('Go', { maxContextTokens: 11_000 });
    const sent = server.requests.map(({ texts }) => texts.join('\n'));
    expect(sent.join()).toContain('Use fold()');
    expect(Math.max(...sent.map(({ length }) => length))).toBeLessThan(60_000);
    expect(sent.at(-1)).toContain('[step 1, folded]');
  });
});

test('a session is found by what was said in mid-turn, and shows though its project was archived', async () => {
  const { session, runtime } = await start({ script: [BAD_CALL, 'Done'] });
  const { sessions, projects } = runtime.store;
  session();
  projects.archive(projects.list()[0].id);
  const send = session();
  await send('Go', {}, { prompted: () => 'From the inbox', takeNewInput: () => 'Steer left' });
  expect(sessions.list({ search: 'inbox steer' })).toMatchObject([{ id: send.id }]);
  expect(projects.list()).toHaveLength(1);
});
