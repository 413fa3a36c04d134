import react from "@vitejs/plugin-react";
import { readFileSync } from "node:fs";
import { defineConfig, loadEnv, type Plugin } from "vite";

/** Vite gathers the licences of code only. */
const fontLicence: Plugin = {
  name: "font-licence",
  generateBundle() {
    const source = readFileSync("node_modules/@fontsource-variable/inter/LICENSE");
    this.emitFile({ type: "asset", fileName: "assets/inter-license.txt", source });
  },
};

export default defineConfig(({ mode }) => {
  const target = loadEnv(mode, ".", "PILOT_").PILOT_SERVER ?? "http://127.0.0.1:8420";
  // The Host header is passed on as it is, so the server sees the page as its own origin.
  const server = { target, ws: true, changeOrigin: false };
  return {
    plugins: [react(), fontLicence],
    server: { port: 5173, strictPort: true, cors: false, proxy: { "/api/": server, "/openapi.json": server } },
    build: {
      outDir: "../src/pilot/api/static",
      emptyOutDir: true,
      // The Content-Security-Policy allows no font that is written into a style sheet.
      assetsInlineLimit: 0,
      chunkSizeWarningLimit: 2000,
      reportCompressedSize: false,
      license: { fileName: "assets/licenses.md" },
      rolldownOptions: { input: ["index.html", "docs.html"] },
    },
  };
});
