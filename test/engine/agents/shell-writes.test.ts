import { relative } from 'node:path';
import { expect, test } from 'vitest';
import { shellWrites } from '../../../src/engine/system/shell-writes';

test.each([
  ['echo x > a.txt', ['a.txt']],
  ['echo x >>"a b.txt" 2>&1', ['a b.txt']],
  ['cat <<EOF > a.txt\nrm -rf b\nEOF\ntouch c', ['a.txt', 'c']],
  ['cd src && sed -i.bak s/a/b/ x.ts', ['src/x.ts']],
  ['FOO=1 sudo rm -rf build; cp -r a b', ['build', 'b']],
  ['make 2> log | tee out', ['log', 'out']],
  ['git apply fix.patch', ['']],
  ['cat a | grep ">" | sed -n 1p', []],
  ["echo 'a > b' # > c", []],
  ['[[ $a > $b ]] && git status', []],
  ['git apply --check fix.patch', []],
  ['echo x > "$TMPDIR/a" > ${OUT:-x}', []],
  ["vis plan create T --brief - <<'EOF'\n> quoted\nrm x\nEOF", []],
  ['vis work start "it" && touch a', []],
])('%j writes %j', (line, files) => {
  expect(shellWrites(line, '/work').map((path) => relative('/work', path))).toEqual(files);
});
