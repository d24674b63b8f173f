declare module 'pyodide/pyodide.asm.mjs' {
  const createPyodideModule: undefined;
  export default createPyodideModule;
}
