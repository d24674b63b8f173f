<!-- @component A resource's fields. Those that people fill in are edited where they stand. -->
<script lang="ts">
  import type { Detail } from '../../../src/engine/overview/page-data';
  import { isOpen, textField } from '../../../src/engine/record/resource';
  import type { Field } from '../../../src/engine/resources/types/type';
  import InPlace from '../../ui/InPlace.svelte';
  import { store, type ShownType } from '../store.svelte';
  import { fieldTitle, shown } from '../words';

  let { detail, type, canEdit }: { detail: Detail; type: ShownType; canEdit: boolean } = $props();

  /** What the page shows in another way, or what only Vis reads. */
  const ELSEWHERE = [
    'context',
    'status',
    'landing',
    'blocked',
    'seat',
    'author',
    'base',
    'phase',
    'phases',
    'order',
    'above',
  ];
  const { resource, refersTo } = $derived(detail);
  const { ref } = $derived(resource);
  const editing = $derived(canEdit && isOpen(resource));
  const facts = $derived(
    [...new Set([...Object.keys(type.fields), ...Object.keys(resource.data)])].flatMap((name) => {
      const field = Object.hasOwn(type.fields, name) ? type.fields[name] : undefined;
      const editable = editing && !!field && !field.managed && !type.inbox;
      const text = textOf(name, field);
      const hidden = field?.managed ? ELSEWHERE.includes(name) : !!field?.flag && editing;
      const idle = type.name === 'todo' && name === 'phase' && !resource.data.plan;
      return hidden || idle || (text === '' && !editable) ? [] : { name, field, text, editable };
    }),
  );

  /** A reference goes by its title. */
  function textOf(name: string, field: Field | undefined): string {
    return [resource.data[name] ?? []]
      .flat()
      .map((value) => {
        const title = refersTo.find(
          (row) => field?.kind.startsWith('ref') && row.resource.ref === value,
        )?.resource.title;
        return title ?? shown(value, field ?? { kind: 'text' });
      })
      .join(', ');
  }

  const set = (name: string, value: string): Promise<boolean> =>
    store.ask({
      ask: 'request',
      type: type.name,
      action: 'update',
      n: ref,
      set: { [name]: value || null },
    });

  function showFile(path: string): void {
    const line = Number.parseInt(textField(resource, 'lines') ?? '') || undefined;
    void store.ask({ ask: 'file', path, line });
  }
</script>

{#if facts.length > 0 || resource.outcome}
  <dl>
    {#each facts as { name, field, text, editable } (name)}
      {const label = $derived(
        type.name === 'plan' && name === 'checkpoints'
          ? 'Checkpoints after phases'
          : fieldTitle(name),
      )}
      <div>
        <dt class="muted">{label}</dt>
        <dd>
          {#if name === 'file' && text}<button class="link" onclick={() => showFile(text)}>
              {text}
            </button>
          {:else if !editable}{text}
          {:else if field?.choices}
            <select
              aria-label={label}
              value={text}
              onchange={({ currentTarget }) => set(name, currentTarget.value)}
            >
              {#each field.choices as choice (choice)}<option>{choice}</option>{/each}
            </select>
          {:else if field?.kind.startsWith('ref') || field?.namesAgent}
            <button
              class="editable"
              title="Change {label}"
              onclick={() => store.ask({ ask: 'field', ref, name })}
            >
              {text || 'none'}
            </button>
          {:else}
            <InPlace
              label="Change {label}"
              value={[resource.data[name] ?? []].flat().map(String).join(', ')}
              save={(typed) => set(name, typed)}
            >
              {text || 'none'}
            </InPlace>
          {/if}
        </dd>
      </div>
    {/each}
    {#if resource.outcome}<div>
        <dt class="muted">Outcome</dt>
        <dd>{resource.outcome}</dd>
      </div>{/if}
  </dl>
{/if}

<style>
  dl {
    display: flex;
    flex-wrap: wrap;
    gap: 2px 20px;
    align-items: baseline;
    margin-bottom: 4px;
    font-size: 13px;
  }
  div {
    display: flex;
    gap: 8px;
    align-items: baseline;
  }
  dd {
    overflow-wrap: anywhere;
  }
</style>
