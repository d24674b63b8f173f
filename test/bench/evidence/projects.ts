// Five small projects whose checks pass. In each, `add` adds and `double` doubles.
export type Files = Record<string, string>;

/** For each path: its new text, `null` to delete it, or pairs of text to find and to put there. */
export type Change = Record<string, string | null | string[]>;

export interface Project {
  check: string;
  files: Files;
  /** Makes `add` subtract, so that its test fails. */
  bug: Change;
}

export const PROJECTS = {
  javascript: {
    check: 'npm test',
    bug: { 'src/calc.js': ['a + b', 'a - b'] },
    files: {
      'package.json': `{
  "name": "calc",
  "type": "module",
  "scripts": {
    "test": "npm run unit",
    "unit": "sh scripts/unit.sh"
  }
}
`,
      'scripts/unit.sh': 'node --test test/*.test.js\n',
      'src/calc.js': 'export const add = (a, b) => a + b;\nexport const double = (a) => a * 2;\n',
      'test/calc.test.js': `import assert from 'node:assert';
import { test } from 'node:test';
import { add, double } from '../src/calc.js';

test('adds', () => {
  assert.equal(add(1, 0), 1);
  assert.equal(add(2, 3), 5);
});

test('doubles', () => {
  assert.equal(double(4), 8);
});
`,
      'test/smoke.test.js': `import { test } from 'node:test';

test('loads', () => import('../src/calc.js'));
`,
    },
  },
  python: {
    check: 'pytest',
    bug: { 'calc.py': ['a + b', 'a - b'] },
    files: {
      '.gitignore': '__pycache__\n.pytest_cache\n',
      'pyproject.toml': `[project]
name = "calc"
dependencies = []

[tool.pytest.ini_options]
pythonpath = ["."]
`,
      'calc.py': 'def add(a, b):\n    return a + b\n\n\ndef double(a):\n    return a * 2\n',
      'tests/test_calc.py': `import pytest
from calc import add, double


@pytest.mark.parametrize(
    "a, b, total",
    [
        (1, 0, 1),
        (2, 3, 5),
    ],
)
def test_add(a, b, total):
    assert add(a, b) == total


def test_double():
    assert double(4) == 8
`,
    },
  },
  go: {
    check: 'make test',
    bug: { 'calc.go': ['a + b', 'a - b'] },
    files: {
      'go.mod': 'module example.com/calc\n\ngo 1.20\n',
      Makefile: 'test:\n\tgo test ./...\n',
      'calc.go':
        'package calc\n\nfunc Add(a, b int) int { return a + b }\n\nfunc Double(a int) int { return a * 2 }\n',
      'calc_test.go': `package calc

import "testing"

func TestAdd(t *testing.T) {
	if Add(2, 3) != 5 {
		t.Error("wrong sum")
	}
}

func TestDouble(t *testing.T) {
	if Double(4) != 8 {
		t.Error("wrong double")
	}
}
`,
    },
  },
  rust: {
    check: 'cargo test',
    bug: { 'src/lib.rs': ['a + b', 'a - b'] },
    files: {
      '.gitignore': 'target\nCargo.lock\n',
      'Cargo.toml': '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
      'src/lib.rs': `pub fn add(a: i32, b: i32) -> i32 {
    a + b
}

pub fn double(a: i32) -> i32 {
    a * 2
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adds() {
        assert_eq!(add(2, 3), 5);
    }

    #[test]
    fn doubles() {
        assert_eq!(double(4), 8);
    }
}
`,
    },
  },
  java: {
    check: 'mvn -q test',
    bug: { 'src/main/java/Calc.java': ['a + b', 'a - b'] },
    files: {
      '.gitignore': 'target\n',
      'pom.xml': `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>com.example</groupId>
  <artifactId>calc</artifactId>
  <version>1</version>
  <properties>
    <maven.compiler.source>8</maven.compiler.source>
    <maven.compiler.target>8</maven.compiler.target>
  </properties>
  <dependencies>
    <dependency>
      <groupId>junit</groupId>
      <artifactId>junit</artifactId>
      <version>4.13.2</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
`,
      'src/main/java/Calc.java': `public class Calc {
    static int add(int a, int b) { return a + b; }

    static int twice(int a) { return a * 2; }
}
`,
      'src/test/java/CalcTest.java': `import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class CalcTest {
    @Test
    public void adds() {
        assertEquals(5, Calc.add(2, 3));
    }

    @Test
    public void doubles() {
        assertEquals(8, Calc.twice(4));
    }
}
`,
    },
  },
} satisfies Record<string, Project>;

export function applyChange(files: Files, change: Change): Files {
  const changed = { ...files };
  for (const [path, edit] of Object.entries(change)) {
    if (edit === null) delete changed[path];
    else if (typeof edit === 'string') changed[path] = edit;
    else
      for (let at = 0; at < edit.length; at += 2) {
        if (!changed[path]?.includes(edit[at])) throw new Error(`${path} has no "${edit[at]}".`);
        changed[path] = changed[path].replace(edit[at], () => edit[at + 1]);
      }
  }
  return changed;
}
