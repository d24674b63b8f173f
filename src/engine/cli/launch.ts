// `vis` itself. It is kept small, as it alone is compiled on every call.
import { join } from 'node:path';
import { requireCached } from '../system/code-cache';

requireCached(join(__dirname, 'command.js'), process.argv.slice(2, 4).join(' '));
