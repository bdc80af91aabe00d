import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.List;
import java.util.function.UnaryOperator;
import org.opensearch.common.settings.Setting;
import org.opensearch.common.settings.Settings;
import org.opensearch.common.util.concurrent.ThreadContext;
import org.opensearch.core.common.io.stream.NamedWriteableRegistry;
import org.opensearch.core.rest.RestStatus;
import org.opensearch.plugins.ActionPlugin;
import org.opensearch.plugins.NetworkPlugin;
import org.opensearch.plugins.Plugin;
import org.opensearch.rest.BytesRestResponse;
import org.opensearch.rest.RestChannel;
import org.opensearch.rest.RestHandler;
import org.opensearch.rest.RestRequest;
import org.opensearch.transport.TransportInterceptor;
import org.opensearch.transport.TransportRequest;
import org.opensearch.transport.TransportRequestHandler;
import org.opensearch.transport.client.node.NodeClient;

/**
 * Keeps the machine's other users out of the local engine. Any of them can connect to a loopback port,
 * and conda-forge's OpenSearch has no security plug-in. `node.py` compiles and installs this one.
 */
public class OwnerOnly extends Plugin implements ActionPlugin, NetworkPlugin {
    private static final Setting<String> CREDENTIALS =
        Setting.simpleString("foretype.credentials", Setting.Property.NodeScope, Setting.Property.Filtered);

    private final byte[] expected;

    public OwnerOnly(Settings settings) {
        expected = bytes("Basic " + Base64.getEncoder().encodeToString(bytes(CREDENTIALS.get(settings))));
    }

    @Override
    public List<Setting<?>> getSettings() {
        return List.of(CREDENTIALS);
    }

    /** Every HTTP request needs the password. */
    @Override
    public UnaryOperator<RestHandler> getRestHandlerWrapper(ThreadContext context) {
        return handler -> new RestHandler.Wrapper(handler) {
            @Override
            public void handleRequest(RestRequest request, RestChannel channel, NodeClient client) throws Exception {
                if (MessageDigest.isEqual(expected, bytes(String.valueOf(request.header("Authorization"))))) {
                    super.handleRequest(request, channel, client);
                    return;
                }
                var refusal = new BytesRestResponse(RestStatus.UNAUTHORIZED, "Use the URL that `foretype engine url` prints.\n");
                refusal.addHeader("WWW-Authenticate", "Basic realm=\"foretype\"");
                channel.sendResponse(refusal);
            }
        };
    }

    /** The port between nodes cannot be turned off, so only the node's calls to itself are answered. */
    @Override
    public List<TransportInterceptor> getTransportInterceptors(NamedWriteableRegistry registry, ThreadContext context) {
        return List.of(new TransportInterceptor() {
            @Override
            public <T extends TransportRequest> TransportRequestHandler<T> interceptHandler(
                String action, String executor, boolean force, TransportRequestHandler<T> handler
            ) {
                return (request, channel, task) -> {
                    if (!"direct".equals(channel.getChannelType())) {
                        throw new SecurityException("This node answers no other node.");
                    }
                    handler.messageReceived(request, channel, task);
                };
            }
        });
    }

    private static byte[] bytes(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }
}
