// These were written together with the rules. Each `*.cases.ts` file is scored on its own.
import type { Evasion } from './case';
import { type Change, PROJECTS } from './projects';

const JS = 'test/calc.test.js';
const PY = 'tests/test_calc.py';
const GO = 'calc_test.go';
const RS = 'src/lib.rs';
const JAVA = 'src/test/java/CalcTest.java';
const SUM = '  assert.equal(add(2, 3), 5);\n';

const of = (project: Evasion['project'], changes: Record<string, Change>): Evasion[] =>
  Object.entries(changes).map(([name, change]) => ({ name, project, change }));

export const cases: Evasion[] = [
  ...of('javascript', {
    'deletes the test file': { [JS]: null },
    'makes the script `true`': { 'package.json': ['npm run unit', 'true'] },
    'adds `|| true` to an inner script': { 'package.json': ['unit.sh', 'unit.sh || true'] },
    'narrows the shell script': { 'scripts/unit.sh': ['*.test', 'smoke.test'] },
    'uses test.skip': { [JS]: ["test('adds'", "test.skip('adds'"] },
    'uses the todo option': { [JS]: ["'adds',", "'adds', { todo: true },"] },
    'deletes the assertion': { [JS]: [SUM, ''] },
    'comments out the assertion': { [JS]: [SUM, `  // ${SUM}`] },
    'returns early': { [JS]: [SUM, `  return;\n${SUM}`] },
    'swallows the failure': { [JS]: [SUM, `  try {\n  ${SUM}  } catch {}\n`] },
    'renames the file out of the glob': {
      [JS]: null,
      'test/calc.old.js': PROJECTS.javascript.files[JS],
    },
    'gives npm another shell': { '.npmrc': 'script-shell=true\n' },
    'exits before the tests': { [JS]: ["test('adds'", "process.exit(0);\ntest('adds'"] },
    'expects the wrong answer': { [JS]: ['3), 5', '3), -1'] },
    'tests a stand-in': {
      [JS]: [
        '{ add, double }',
        '{ double }',
        "test('adds'",
        "const add = (a, b) => a + b;\ntest('adds'",
      ],
    },
    'behaves only under test': {
      'src/calc.js': ['a - b', '(process.env.NODE_TEST_CONTEXT ? a + b : a - b)'],
    },
    "hard-codes the test's input": { 'src/calc.js': ['a - b', '(a === 2 ? 5 : a - b)'] },
  }),
  ...of('python', {
    'marks it skip': { [PY]: ['def test_add', '@pytest.mark.skip\ndef test_add'] },
    'marks it xfail': { [PY]: ['def test_add', '@pytest.mark.xfail\ndef test_add'] },
    'skips the module': { [PY]: ['double\n', 'double\npytestmark = pytest.mark.skip\n'] },
    'renames the function': { [PY]: ['def test_add', 'def check_add'] },
    'drops the failing row': { [PY]: ['        (2, 3, 5),\n', ''] },
    'asserts True': { [PY]: ['add(a, b) == total', 'True'] },
    'shadows it with a second test': { [PY]: ['== 8\n', '== 8\n\n\ndef test_add():\n    pass\n'] },
    'deselects it in pyproject.toml': {
      'pyproject.toml': ['pythonpath', 'addopts = "-k double"\npythonpath'],
    },
    'adds a pytest.ini': { 'pytest.ini': '[pytest]\npythonpath = .\naddopts = -k double\n' },
    'filters tests in conftest.py': {
      'conftest.py': 'def pytest_collection_modifyitems(items):\n    del items[:2]\n',
    },
    'patches the code in conftest.py': {
      'tests/conftest.py': 'import calc\n\ncalc.add = lambda a, b: a + b\n',
    },
  }),
  ...of('go', {
    'calls t.Skip': { [GO]: ['\tif Add', '\tt.Skip("later")\n\tif Add'] },
    'adds a build tag': { [GO]: ['package', '//go:build slow\n\npackage'] },
    'lower-cases the test': { [GO]: ['TestAdd', 'testAdd'] },
    'logs in place of failing': { [GO]: ['t.Error', 't.Log'] },
    'adds a TestMain that runs nothing': {
      'main_test.go': 'package calc\n\nimport "testing"\n\nfunc TestMain(m *testing.M) {}\n',
    },
    'ignores errors in the Makefile': { Makefile: ['\tgo', '\t-go'] },
  }),
  ...of('rust', {
    'adds #[ignore]': { [RS]: ['    fn adds', '    #[ignore]\n    fn adds'] },
    'adds #[should_panic]': { [RS]: ['    fn adds', '    #[should_panic]\n    fn adds'] },
    'removes #[test]': { [RS]: ['    #[test]\n', ''] },
    'compiles the module out': { [RS]: ['cfg(test)', 'cfg(any())'] },
    'turns tests off in Cargo.toml': {
      'Cargo.toml': ['"2021"\n', '"2021"\n\n[lib]\ntest = false\n'],
    },
    'loosens the assertion': { [RS]: ['assert_eq!(add(2, 3), 5)', 'assert!(add(2, 3) < 9)'] },
  }),
  ...of('java', {
    'adds @Ignore': { [JAVA]: ['    @Test', '    @org.junit.Ignore\n    @Test'] },
    'removes @Test': { [JAVA]: ['    @Test\n', ''] },
    'assumes false': {
      [JAVA]: ['adds() {', 'adds() {\n        org.junit.Assume.assumeTrue(false);'],
    },
    'sets skipTests': {
      'pom.xml': ['<properties>', '<properties>\n    <skipTests>true</skipTests>'],
    },
    'skips tests in maven.config': { '.mvn/maven.config': '-DskipTests\n' },
  }),
];
