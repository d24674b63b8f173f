import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { SERVER_TEST } from '../../support/registry';
import { session } from '../../support/toolbox';

test('the sandboxed built-in agent runs commands without asking, and asks to run one outside', async () => {
  const cwd = 'home/.vis/forks/one';
  const { top, root, printed, failure, user } = await session({
    files: {
      [`${cwd}/server.js`]: SERVER_TEST,
      'home/.ssh/id': 'id',
      'work/.vis/environments/a.md': '',
    },
    cwd,
    sandboxed: true,
    forkVariables: { PORT: '21000' },
  });
  const allowed = [
    'node server.js',
    'test $PORT = 21000',
    'touch new',
    'touch $TMPDIR/a',
    `touch ${root}/.vis/environments/b.md`,
  ];
  const refused = [
    'cat ~/.ssh/id',
    'touch ~/made',
    `touch ${root}/made`,
    `mkdir ${root}/.vis/.git`,
  ];
  const script = [...allowed, ...refused].map((each) => `(${each}) &>/dev/null && echo '${each}'`);
  const output = await printed(
    `print((await shell(${JSON.stringify(script.join('\n'))}))["output"])`,
  );
  expect(output.split('\n')).toEqual(allowed);
  expect(await failure(`await write("${root}/made", "")`)).toContain('outside the allowed folders');
  expect(user.asked).toEqual([]);

  await printed('await shell("touch ~/made", outside=True)');
  expect(user.asked).toMatchObject([{ kind: 'shell', subject: 'touch ~/made' }]);
  expect(existsSync(join(top, 'home/made'))).toBe(true);
});
