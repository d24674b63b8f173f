import assert from 'node:assert/strict';
import { test } from 'node:test';
import { resolve, shorten } from '../src/links.js';

test('a code leads to its address', () => {
  assert.equal(resolve(shorten('https://example.com/')), 'https://example.com/');
});
