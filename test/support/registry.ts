import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { onTestFinished } from 'vitest';
import { makeScratch, writeFiles } from './scratch';

/**
 * An npm registry with the one package `greeting`. On Linux, a loopback address other than
 * 127.0.0.1 is reached through a sandbox's proxy, as a real registry is.
 */
export async function npmRegistry(host = '127.0.0.2') {
  const scratch = makeScratch();
  const manifest = { name: 'greeting', version: '1.0.0' };
  writeFiles(scratch.path, {
    'package/package.json': JSON.stringify(manifest),
    'package/index.js': 'module.exports = "hello from the registry";',
  });
  const tarball = execFileSync('tar', ['-cz', 'package'], { cwd: scratch.path });
  scratch.remove();
  const requests: string[] = [];
  const server = createServer(({ url: path = '' }, response) => {
    requests.push(path);
    if (path.endsWith('.tgz')) return response.end(tarball);
    const versions = { '1.0.0': { ...manifest, dist: { tarball: `${url}/greeting.tgz` } } };
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ name: 'greeting', 'dist-tags': { latest: '1.0.0' }, versions }));
  });
  await once(server.listen(0, host), 'listening');
  const url = `http://${host}:${(server.address() as AddressInfo).port}`;
  onTestFinished(() => void server.close().closeAllConnections());
  return {
    url,
    requests,
    npmrc: `registry=${url}\naudit=false\nfund=false\nupdate-notifier=false\n`,
  };
}

/** A script that starts a server on loopback, and prints what that answers. */
export const SERVER_TEST = `
const http = require('node:http');
const server = http.createServer((_, response) => response.end('served on loopback'));
server.listen(Number(process.env.PORT ?? 0), '127.0.0.1', () =>
  http.get({ host: '127.0.0.1', port: server.address().port, agent: false }, (response) =>
    response.on('end', () => server.close()).pipe(process.stdout)));
`;
