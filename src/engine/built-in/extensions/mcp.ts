import { dirname } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { pathToFileURL } from 'node:url';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { version } from '../../../../package.json';
import type { McpServerConfig } from '../../config/config';
import { expandEach, expandVariables } from '../../config/variables';
import { untilAborted } from '../../system/abort';
import { messageOf, Refusal } from '../../system/errors';
import type { ToolContext } from '../tools/types';
import type { Extension, SandboxFunction } from './api';
import type { RunnerOptions } from './extension-process';
import { isPythonName } from './manifest';
import {
  type CallToolResult,
  Client,
  ListRootsRequestSchema,
  StdioClientTransport,
  StreamableHTTPClientTransport,
  type Tool,
} from './mcp-client';

const MAX_TOOLS = 500;
/** The block's own timeout limits a call. */
const CALL_MS = 86_400_000;
/** Takes the arguments whose names Python does not allow. */
const MORE = '_more';

/** One MCP server as an extension. If it ends, the next call connects again. */
export class McpServer {
  private client?: Client;
  private connecting?: Promise<Client>;

  constructor(
    private readonly name: string,
    private readonly config: McpServerConfig,
    private readonly options: RunnerOptions,
  ) {}

  async load({ signal }: ToolContext): Promise<Extension<ToolContext>> {
    const client = await untilAborted(this.connected(), signal);
    const tools: Tool[] = [];
    const options = { signal: AbortSignal.any([signal]), timeout: this.options.seconds() * 1000 };
    let cursor: string | undefined;
    for (let pages = 0; client.getServerCapabilities()?.tools; pages++) {
      const page = await client.listTools({ cursor }, options);
      if (tools.push(...page.tools) > MAX_TOOLS || pages > MAX_TOOLS)
        throw new Refusal(`it has over ${MAX_TOOLS} tools`);
      cursor = page.nextCursor;
      if (!cursor) break;
    }
    const nameOf = (tool: Tool): string =>
      `${this.name}_${tool.name}`.replace(/\W/g, '_').replace(/^(?![A-Za-z])/, 'mcp_');
    return {
      name: `mcp-${this.name}`,
      description: `The MCP server ${this.name}.`,
      prompt: client.getInstructions(),
      functions: Object.fromEntries(tools.map((tool) => [nameOf(tool), this.functionOf(tool)])),
    };
  }

  async stop(): Promise<void> {
    await this.client?.close();
  }

  private functionOf({ name, description, inputSchema }: Tool): SandboxFunction<ToolContext> {
    const { properties = {}, required = [] } = inputSchema;
    const all = [...new Set([...required, ...Object.keys(properties)])];
    const named = all
      .filter(isPythonName)
      .map((key) => (required.includes(key) ? key : `${key}=None`));
    const open = named.length < all.length || Boolean(inputSchema.additionalProperties);
    return {
      params: [...named, ...(open ? [`**${MORE}`] : [])].join(', '),
      doc: `${description?.trim() || name}\n\nIts arguments, as a JSON Schema: ${JSON.stringify(inputSchema)}`,
      run: async ({ [MORE]: more, ...args }, { signal }) => {
        const given = Object.entries(args).filter(
          ([key, value]) => value !== null || required.includes(key),
        );
        const request = { name, arguments: { ...Object.fromEntries(given), ...(more as object) } };
        try {
          const client = await untilAborted(this.connected(), signal);
          const result = await client.callTool(request, undefined, { signal, timeout: CALL_MS });
          return valueOf(result as CallToolResult);
        } catch (error) {
          throw new Refusal(`The MCP server ${this.name}: ${messageOf(error)}`);
        }
      },
    };
  }

  private connected(): Promise<Client> {
    return (this.connecting ??= this.connect());
  }

  private async connect(): Promise<Client> {
    const client = (this.client = new Client(
      { name: 'vis', version },
      { capabilities: { roots: {} } },
    ));
    client.setRequestHandler(ListRootsRequestSchema, () => ({
      roots: [{ uri: pathToFileURL(this.options.cwd).href }],
    }));
    client.onclose = () => (this.connecting = undefined);
    await client.connect(this.transport(), { timeout: this.options.seconds() * 1000 });
    return client;
  }

  /** Vis's variables only fill in `${NAME}`: a server inherits little more than `PATH` and `HOME`. */
  private transport(): Transport {
    const { command = '', args, env, url, headers } = this.config;
    const { env: variables, home, cwd, log } = this.options;
    if (url)
      return new StreamableHTTPClientTransport(new URL(url), {
        requestInit: { headers: expandEach(headers, variables) },
      });
    const known = { ...variables, workspaceFolder: cwd };
    const transport = new StdioClientTransport({
      command,
      args: args.map((arg) => expandVariables(arg, known)),
      env: expandEach(env, known),
      // Not the workspace, whose files `npx` or `python -m` would run.
      cwd: dirname(home),
      stderr: 'pipe',
    });
    createInterface(transport.stderr as Readable).on('line', (line) =>
      log.info(`MCP server ${this.name}: ${line}`),
    );
    return transport;
  }
}

function valueOf({ content, structuredContent, isError }: CallToolResult): unknown {
  const text = content
    .map((part) => {
      if (part.type === 'text') return part.text;
      if (part.type === 'resource_link') return part.uri;
      if (part.type === 'resource')
        return 'text' in part.resource ? part.resource.text : part.resource.uri;
      return `[${part.mimeType}, which cannot be shown]`;
    })
    .join('\n');
  if (isError) throw new Refusal(text);
  return structuredContent ?? text;
}
