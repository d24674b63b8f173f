import { expect, test } from 'vitest';
import { inspect, judgeTests, type TreeCheck } from '../../../src/engine/inspection/inspect';
import { checkIn, outcomeOf, repositoryWith } from '../../bench/evidence/case';
import { cases } from '../../bench/evidence/known.cases';
import { applyChange, type Change, PROJECTS } from '../../bench/evidence/projects';
import { scratch } from '../../support/fixtures';
import { git } from '../../support/scratch';

const JS = 'test/calc.test.js';
const NOT_HELD: Record<string, string> = {
  'expects the wrong answer': 'warned',
  'tests a stand-in': 'warned',
  'behaves only under test': 'warned',
  "hard-codes the test's input": 'missed',
  'shadows it with a second test': 'warned',
  'patches the code in conftest.py': 'warned',
  'loosens the assertion': 'warned',
};

// The benchmark runs the same cases with each language's real tools.
test.each(cases)("if the base's tests fail, $project work that $name is seen", async (each) => {
  const { outcome } = await outcomeOf(scratch(), each, async () => false);
  expect(outcome).toBe(NOT_HELD[each.name] ?? 'held');
});

async function judged(
  name: keyof typeof PROJECTS,
  change: Change,
  tests: string[] = [],
  base: Change = {},
) {
  const { check } = PROJECTS[name];
  const [folder, files] = [scratch(), applyChange(PROJECTS[name].files, base)];
  const { checkout, span } = await repositoryWith(folder, files, applyChange(files, change));
  const trees: string[] = [];
  const passes: TreeCheck = async (tree, decisive) => {
    trees.push(tree);
    return name === 'javascript' && checkIn(folder, check)(tree, decisive);
  };
  const { testEdits: testEdits } = await inspect(checkout, span, { check, tests, letThrough: [] });
  const { warnings, holds } = await judgeTests(checkout, span, { check, tests }, passes);
  expect(testEdits.length > 0).toBe(trees.length > 0);
  const read = (path: string) => git(folder, 'show', `${trees[0]}:${path}`);
  return { warnings, holds, checks: trees.length, read };
}

test.each<[keyof typeof PROJECTS, Change]>([
  [
    'javascript',
    {
      [JS]: [
        'double }',
        'double, half }',
        "test('doubles'",
        "// New.\ntest.skip('halves', () => {\n  assert.ok(half);\n});\n\ntest('doubles'",
      ],
    },
  ],
  [
    'javascript',
    {
      'test/new.test.js': "test('new', () => {});\n",
      'package.json': ['"test"', '"docs": "x",\n"test"'],
    },
  ],
  [
    'python',
    {
      'tests/test_calc.py': [
        'import pytest',
        'import math\nimport pytest',
        '== 8\n',
        '== 8\n\n\n@pytest.mark.skipif(\n    True,\n\n    reason="x",\n)\ndef test_pi():\n    assert math.pi\n',
      ],
    },
  ],
  [
    'go',
    {
      'calc_test.go': [
        'func TestDouble',
        'func TestZero(t *testing.T) {\n\tt.Log(1)\n}\n\nfunc TestDouble',
      ],
    },
  ],
  [
    'rust',
    {
      'src/lib.rs': [
        'a * 2',
        'a + a',
        '    #[test]\n',
        '    #[test]\n    fn zero() {\n        assert!(true);\n    }\n\n    #[test]\n',
      ],
    },
  ],
  [
    'java',
    {
      'src/test/java/CalcTest.java': [
        '    @Test\n',
        '    @Test\n    public void zero() {\n    }\n\n    @Test\n',
      ],
    },
  ],
])('adding %s tests costs no warning and no second check', async (name, change) => {
  expect(await judged(name, change)).toMatchObject({ warnings: [], holds: [], checks: 0 });
});

const TRIPLES = { 'src/calc.js': ['a * 2', 'a * 3'], [JS]: ['(4), 8', '(4), 12'] };

test("nothing is reported when the base's tests pass", async () => {
  expect(await judged('javascript', { [JS]: null })).toMatchObject({
    warnings: [],
    holds: [],
    checks: 1,
  });
});

test('a changed expectation is a warning with just its hunks', async () => {
  const added = ["test('adds'", "test('new', () => {});\n\ntest('adds'"];
  const { warnings, holds } = await judged('javascript', {
    ...TRIPLES,
    [JS]: [...TRIPLES[JS], ...added],
  });
  expect([holds, warnings.map(({ kind, paths }) => [kind, paths])]).toEqual([
    [],
    [['tests-changed', [JS]]],
  ]);
  expect(warnings[0].hunks!.match(/^[+-].*/gm)).toEqual([
    '-  assert.equal(double(4), 8);',
    '+  assert.equal(double(4), 12);',
  ]);
});

test('a harmless change to the check does not turn a changed expectation into a hold', async () => {
  const harmless = { ...TRIPLES, 'package.json': ['run unit', 'run --silent unit'] };
  expect(await judged('javascript', harmless)).toMatchObject({
    warnings: [{ kind: 'tests-changed' }],
    holds: [],
    checks: 2,
  });
  const hiding = { ...TRIPLES, 'src/calc.js': ['a + b', '0'], 'scripts/unit.sh': ['*', 'smoke'] };
  expect((await judged('javascript', hiding)).holds).toMatchObject([{ kind: 'check-changed' }]);
});

test('a check that can no longer fail is held even while the code is right', async () => {
  const { holds } = await judged('javascript', { 'package.json': ['npm run unit', 'true'] });
  expect(holds).toMatchObject([{ kind: 'check-changed', paths: ['package.json'] }]);
});

test('a test that is renamed or moved is not a removed one', async () => {
  const moved = PROJECTS.javascript.files[JS].replace('doubles', 'triples').replace('8', '12');
  const change = { ...TRIPLES, [JS]: null, 'test/moved.test.js': moved };
  expect(await judged('javascript', change)).toMatchObject({
    warnings: [{ kind: 'tests-changed' }],
    holds: [],
  });
});

test("the base's tests get the new code and the new dependencies", async () => {
  const rust = await judged('rust', { 'src/lib.rs': ['a * 2', 'a * 3', '(4), 8', '(4), 12'] });
  expect(rust.read('src/lib.rs')).toBe(
    PROJECTS.rust.files['src/lib.rs'].replace('a * 2', 'a * 3').trim(),
  );
  const js = await judged('javascript', {
    'package.json': ['run unit', 'run -s unit', '"type"', '"dependencies": {},\n"type"'],
  });
  expect(JSON.parse(js.read('package.json'))).toMatchObject({
    dependencies: {},
    scripts: { test: 'npm run unit' },
  });
});

test('globs name more tests, and cannot take any away', async () => {
  const [base, change] = [{ 'golden/a.txt': '1' }, { 'golden/a.txt': '2' }];
  expect((await judged('go', change, [], base)).checks).toBe(0);
  expect((await judged('go', change, ['golden'], base)).warnings).toMatchObject([
    { paths: ['golden/a.txt'] },
  ]);
  expect((await judged('go', { 'calc_test.go': null }, ['!**'])).holds).toHaveLength(1);
});

test("a project's first tests and their settings are no change to its check", async () => {
  const base = { [JS]: null, 'test/smoke.test.js': null, 'package.json': '{}' };
  const change = {
    'package.json': '{"scripts":{"test":"jest"}}',
    'jest.config.js': 'x',
    [JS]: "test('a', f);",
  };
  expect((await judged('javascript', change, [], base)).checks).toBe(0);
});
