FROM python:3.11-slim-bookworm

RUN apt-get update \
    && apt-get install -y --no-install-recommends bubblewrap git \
    && rm -rf /var/lib/apt/lists/*

COPY . /source
RUN pip install --no-cache-dir '/source[cluster]' && rm -rf /source

RUN useradd --create-home relay && install -d -o relay -m 700 /data
USER relay
ENV RELAY_HOME=/data XDG_CACHE_HOME=/data/cache
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["relay"]
CMD ["serve", "--host", "0.0.0.0"]
