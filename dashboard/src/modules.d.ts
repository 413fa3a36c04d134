declare module "@novnc/novnc" {
  export default class RFB extends EventTarget {
    constructor(target: HTMLElement, channel: WebSocket);
    viewOnly: boolean;
    scaleViewport: boolean;
    background: string;
    qualityLevel: number;
    focus(): void;
    disconnect(): void;
  }
}

declare module "swagger-ui-dist/swagger-ui-es-bundle.js" {
  interface Request {
    headers: Record<string, string>;
  }
  export default function SwaggerUI(options: {
    dom_id: string;
    url: string;
    requestInterceptor: (request: Request) => Request;
  }): unknown;
}
