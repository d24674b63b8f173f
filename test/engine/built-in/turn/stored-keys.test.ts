import { expect, test } from 'vitest';
import { TEST_KEY } from '../../../support/model-server';
import { start } from '../setup';

const files = { '.env': `KEY=${TEST_KEY}\nNAME=é\n` };

test('a key in an edited file is not stored, and undo still restores it', async () => {
  const script = [{ code: 'os.rename(".env", "moved.env")' }, 'Done'];
  const { session, runtime, read } = await start({ files, script });
  const send = session();
  await send('Move it');
  const { turns } = runtime.store;
  const stored = JSON.stringify(turns.edits(turns.of(send.id)[0].id));
  expect(stored).toContain('NAME=é');
  expect(stored).not.toContain(TEST_KEY);
  expect((await send('/undo')).answer).toBe('Restored `moved.env`, `.env`.');
  expect(read('.env')).toBe(files['.env']);
});

test('undo names the file whose key Vis no longer knows', async () => {
  const script = [{ code: 'os.remove(".env")' }, 'Done'];
  const { json, configure, read } = await start({ files, script });
  const { session } = await json('run', 'Remove it');
  configure({ providers: [] });
  expect((await json('run', '--session', session, '/undo')).answer).toContain(
    'put yours back in `.env`',
  );
  expect(read('.env')).toMatch(/^KEY=\[redacted:\w+\]\nNAME=é\n$/);
});
