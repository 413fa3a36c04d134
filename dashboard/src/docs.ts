import SwaggerUI from "swagger-ui-dist/swagger-ui-es-bundle.js";
import "swagger-ui-dist/swagger-ui.css";
import { authorization, currentKey, takeKeyFromLink } from "./api/session";

await takeKeyFromLink();
if (currentKey() === null) {
  location.replace("/");
} else {
  SwaggerUI({
    dom_id: "#root",
    url: "/openapi.json",
    requestInterceptor: (request) => ({ ...request, headers: { ...request.headers, ...authorization() } }),
  });
}
