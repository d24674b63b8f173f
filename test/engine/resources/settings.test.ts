import { expect, test } from 'vitest';
import schema from '../../../media/settings.schema.json';
import { FEATURES } from '../../../src/engine/features';
import { KINDS, READERS } from '../../../src/engine/resources/types/custom-type';
import { SHARED_ACTIONS } from '../../../src/engine/resources/types/actions';
import { BUILT_IN_TYPES } from '../../../src/engine/resources/types/built-in-types';
import { MAIN, scratchRecord } from '../../support/record';

const withSettings = (settings: string | object) =>
  scratchRecord({
    'settings.json': typeof settings === 'string' ? settings : JSON.stringify(settings, null, 1),
  });

test('a type from the settings gets its words and fields, with no code', () => {
  const fields = { severity: { choices: ['minor', 'major'], default: 'minor' } };
  const { json, vis } = withSettings({ types: { bug: { names: { complete: 'fix' }, fields } } });
  expect(json(['bug', 'create', 'Crash'])).toMatchObject({ n: 1, data: { severity: 'minor' } });
  expect(json(['bug', 'fix', '1', 'Patched', '--set', 'severity=Major'])).toMatchObject({
    outcome: 'Patched',
    data: { severity: 'major' },
  });
  expect(vis(['bug', '--help']).stdout).toMatch(/fix N.*severity.*minor, major/s);
});

test('a type may have a status of its own, which an agent may not set', async () => {
  const { user, agent } = withSettings({ types: { bug: { fields: { status: {} } } } });
  expect((await user('bug create', 'A', { status: 'new' })).data.status).toBe('new');
  await expect(agent()('bug update 1', undefined, { status: 'old' })).rejects.toThrow('may not');
});

test('a byte-order mark, CRLF, comments and trailing commas are understood', () => {
  const text = '\uFEFF{\r\n// Mine\r\n"gate": "strict",\r\n"features": {"reminders": false,},}';
  expect(withSettings(text).environment().settings).toMatchObject({
    gate: 'strict',
    features: { reminders: false },
    problems: [],
  });
});

test.each([
  ['{\n"gate": "strict"\n"features": {}}', 3, /bad JSON/],
  ['[]', 1, /Expected an object/],
  ['['.repeat(100_000), 1, /./],
])('malformed settings are reported, and the defaults apply (%#)', (text, line, cause) => {
  expect(withSettings(text).environment().settings).toMatchObject({
    gate: 'lenient',
    types: BUILT_IN_TYPES,
    problems: [{ path: `${MAIN}/settings.json`, line, cause: expect.stringMatching(cause) }],
  });
});

test.each([
  [{ featurs: {} }, 'Did you mean "features"'],
  [{ features: { remindrs: false } }, 'Did you mean "reminders"'],
  [{ features: { reminders: 'no' } }, 'Expected true or false'],
  [{ features: [] }, 'Expected an object'],
  [{ triggers: { reminders: { every: 0, unit: 'uses' } } }, 'above 0'],
  [{ triggers: { reminders: { every: 2, unit: 'minute' } } }, 'Did you mean "minutes"'],
  [{ triggers: { reminders: { on: 'idle', evry: 2 } } }, 'Did you mean "every"'],
  [{ types: { '../up': {} } }, "cannot be a type's name"],
  [{ types: { doctor: {} } }, 'a word of the vis command'],
  [{ types: { todo: {} } }, 'a word of the vis command'],
])('%j is reported, and the rest of the file applies', (bad, cause) => {
  const { settings } = withSettings({ gate: 'strict', ...bad }).environment();
  expect(settings).toMatchObject({ gate: 'strict', types: BUILT_IN_TYPES, triggers: {} });
  expect(settings.problems).toMatchObject([{ cause: expect.stringContaining(cause) }]);
  expect(settings.problems[0].line).toBeGreaterThan(2);
});

test.each([
  [{ colour: 'red' }, 'Unknown key of the type bug "colour"'],
  [{ icon: null }, 'cannot be an icon'],
  [{ names: { complete: 'fix', create: 'delete' } }, 'already means another action'],
  [{ names: { complete: 'fix', compete: 'mend' } }, 'Did you mean "complete"'],
  [{ fields: { size: {}, title: {} } }, 'has "title" already'],
  [{ fields: { size: { kind: 'choice' } } }, 'needs "choices"'],
  [{ fields: { size: { help: null } } }, 'Expected text'],
  [{ fields: { size: { required: true } } }, 'Unknown key of the field size'],
])('in a type, %j is reported alone', (bad, cause) => {
  const bug = { title: 'Defect', names: { complete: 'fix' }, fields: { size: {} } };
  const environment = withSettings({ types: { bug: { ...bug, ...bad } } }).environment();
  expect(environment.type('bug')).toMatchObject(bug);
  expect(environment.problems()).toMatchObject([{ cause: expect.stringContaining(cause) }]);
  expect(environment.problems()[0].line).toBeGreaterThan(3);
});

test('a field may have any name', async () => {
  const names = ['state', 'seen', 'author', 'path', 'constructor'];
  const fields = Object.fromEntries(names.map((name) => [name, {}]));
  const { user, show } = withSettings({ types: { bug: { fields } } });
  const set = Object.fromEntries(names.map((name) => [name, `my ${name}`]));
  expect((await user('bug create', 'A')).data.author).toBeNull();
  await user('bug update 1', undefined, set);
  expect(Object.entries(show('bug/1').data)).toEqual(Object.entries(set));
});

test('a problem is placed on its own line, though its key is used earlier', () => {
  const text = '{"features": {"reminders": true},\n"triggers": {\n"reminders": 3}}';
  expect(withSettings(text).environment().settings.problems).toMatchObject([{ line: 3 }]);
});

test("the editor's schema offers what the reader takes", () => {
  const { properties, definitions } = schema;
  const names = (features: typeof FEATURES) => features.map(({ name }) => name);
  expect(Object.keys(properties.features.properties)).toEqual(
    names(FEATURES.filter(({ required }) => !required)),
  );
  expect(Object.keys(properties.triggers.properties)).toEqual(
    names(FEATURES.filter(({ triggered }) => triggered)),
  );
  expect(Object.keys(definitions.type.properties)).toEqual(Object.keys(READERS));
  expect(definitions.type.properties.names.propertyNames.enum).toEqual(SHARED_ACTIONS);
  expect(definitions.field.properties.kind.enum).toEqual(KINDS);
});

test.each([
  [true, 1],
  [false, 0],
])('a feature acts only while it is switched on: %s', async (todos, claims) => {
  const { agent, environment } = withSettings({ features: { todos } });
  await agent()('todo add', 'A');
  await agent()('todo start 1');
  expect(environment().all('work')).toHaveLength(claims);
});

test('a guard that throws stops the change', async () => {
  const { open, show } = scratchRecord({ 'todo/001.md': '# A' });
  const workspace = open();
  workspace.bus.hooksFor('faulty').before('todo.*', () => {
    throw new Error('in its guard');
  });
  const controller = workspace.controller({ actor: 'user', seat: null });
  await expect(controller.run({ type: 'todo', action: 'done', n: 1 })).rejects.toThrow(
    'Nothing was changed, as the feature "faulty" could not check the change: in its guard',
  );
  expect(show('todo/1').completed).toBeNull();
});

test('a handler that throws is logged, and fails neither the write nor the others', async () => {
  const { open, errors, environment, show, events } = scratchRecord({ 'todo/001.md': '# A' });
  const workspace = open();
  const [faulty, sound] = ['faulty', 'sound'].map((name) => workspace.bus.hooksFor(name));
  faulty.on('todo.*', ({ act }) => {
    act({ type: 'doc', action: 'create', text: 'Half done' });
    throw new Error('in its handler');
  });
  sound.before('todo.*', ({ request }) => ({ ...request, text: 'Guarded' }));
  sound.on('todo.*', ({ act, event }) => {
    act({ type: 'doc', action: 'create', text: `Heard ${event.action}` });
  });
  const controller = workspace.controller({ actor: 'user', seat: null });
  const result = await controller.run({ type: 'todo', action: 'done', n: 1 });

  const closed = { title: 'A', outcome: 'Guarded', completed: expect.any(String) };
  expect([result, show('todo/1')]).toMatchObject([closed, closed]);
  expect(environment().all('doc')).toMatchObject([{ n: 1, title: 'Heard completed' }]);
  expect(events().map(({ type, action }) => `${type} ${action}`)).toEqual([
    'todo completed',
    'doc created',
  ]);
  expect(errors.splice(0)).toEqual(['The feature "faulty" failed: in its handler']);
});

test('environments are separate records, and a switch lasts', () => {
  const { json, vis } = scratchRecord({ 'todo/001.md': '# In main' });
  expect(vis(['env', 'switch', 'spike']).stderr).toContain('vis env create spike');
  json(['env', 'create', 'spike']);
  expect(vis(['env', 'create', 'Spike']).stderr).toContain('exists already');
  expect(vis(['todo', 'list', '--env', 'spiek']).stderr).toContain('Did you mean "spike"');
  expect(vis(['todo', 'list', '--env', '../up']).status).toBe(1);
  expect(json(['env', 'switch', 'spike'])).toContainEqual({ name: 'spike', current: true });
  expect(json(['todo', 'add', 'B']).path).toMatch(/^\.vis\/environments\/spike\/todo\/001-b-/);
  expect(json(['todo', 'list', '--env', 'main'])).toMatchObject([{ title: 'In main' }]);
  expect(json(['events', '--env', 'main'])).toEqual([]);
});
