// Command floor does the least that any mapper must on a site of sitecensus-bench: it downloads
// robots.txt, the index and every sitemap, unpacks them and throws them away. Where there is no
// sitemap, it downloads every page.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"regexp"
	"strings"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/sync/errgroup"
)

const (
	connections = 8
	// listPath gives the URL of every page.
	listPath = "/_urls"
)

var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: connections}}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("Usage: floor ADDRESS")
	}
	if err := floor(context.Background(), os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func floor(ctx context.Context, origin string) error {
	urls, err := downloadsOf(ctx, origin)
	if err != nil {
		return err
	}
	queue := make(chan string, len(urls))
	for _, url := range urls {
		queue <- url
	}
	close(queue)
	var workers errgroup.Group
	for range connections {
		workers.Go(func() error {
			for url := range queue {
				if err := download(ctx, url, io.Discard); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return workers.Wait()
}

func downloadsOf(ctx context.Context, origin string) (urls []string, err error) {
	var robots, list strings.Builder
	if err := download(ctx, origin+"/robots.txt", &robots); err != nil {
		return nil, err
	}
	_, index, declared := strings.Cut(robots.String(), "Sitemap:")
	if !declared {
		err = download(ctx, origin+listPath, &list)
		return strings.Fields(list.String()), err
	}
	err = download(ctx, strings.TrimSpace(index), &list)
	for _, match := range regexp.MustCompile(`<loc>(.*?)</loc>`).FindAllStringSubmatch(list.String(), -1) {
		urls = append(urls, match[1])
	}
	return urls, err
}

func download(ctx context.Context, url string, to io.Writer) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", url, response.Status)
	}
	var body io.Reader = response.Body
	if strings.HasSuffix(url, ".gz") {
		if body, err = gzip.NewReader(body); err != nil {
			return err
		}
	}
	_, err = io.Copy(to, body)
	return err
}
